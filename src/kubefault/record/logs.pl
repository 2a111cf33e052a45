# Prints what the containers of the pods in $PODS log, for as long as anyone reads. It keeps each
# file open, so that neither a rotation nor a pod's deletion takes lines away. Fields end in tabs:
#   began
#   found  UID CONTAINER
#   line   UID CONTAINER TIME TEXT
#   late   UID CONTAINER TIME       lines before that time may have been removed already
#   full   UID                      it has logged more than is read
#   swept  BOOT UPTIME              all that was logged by then has been printed
use strict;
my $root = '/var/log/pods';
my ($most_lines, $most_bytes) = (100_000, 32 << 20);
my (@files, %is_open, %is_found, %is_late, %partial, %lines, %bytes, $has_swept);
my $boot = first_word('/proc/sys/kernel/random/boot_id') =~ tr/-//dr;

print "began\n";
do { sweep() } while (rest());

sub sweep {
    my $uptime = first_word('/proc/uptime');
    for my $pod (grep { index($_, $ENV{PODS}) == 0 } names_in($root)) {
        my $uid = $pod =~ s/.*_//r;
        next if is_full($uid);
        open_new_files("$root/$pod/$_", $uid, $_) for names_in("$root/$pod");
    }
    @files = grep { read_on($_) or forget($_) } @files;
    $has_swept = 1;
    local $| = 1;
    print "swept\t$boot\t$uptime\n" or exit 1;
}

sub rest {
    select undef, undef, undef, 0.4;
    return !-f STDOUT || (stat _)[3];
}

sub first_word {
    open my $file, '<', $_[0] or die "cannot read $_[0]: $!\n";
    return (split ' ', <$file>)[0];
}

sub names_in {
    opendir my $folder, $_[0] or return;
    return grep { !/\A\./ } readdir $folder;
}

# The kubelet writes RESTART.log, rotates it to RESTART.log.DATE, and later compresses that.
sub open_new_files {
    my ($folder, $uid, $container) = @_;
    my @logs = sort { $a->[1] <=> $b->[1] || $a->[2] cmp $b->[2] }
        map { /\A(\d+)\.log(?:\.([\d-]+)(\.gz)?)?\z/ ? [$_, $1, $2 // 'now', $3] : () } names_in($folder);
    if (@logs && !$is_found{$folder}++) {
        print "found\t$uid\t$container\n";
        $is_late{"$uid\t$container"} = 1 if !$has_swept && ($logs[0][1] > 0 || $logs[0][2] ne 'now');
    }
    for (@logs) {
        my ($name, $restart, undef, $is_compressed) = @$_;
        my ($path, $handle) = "$folder/$name";
        next if $is_open{join ':', (stat $path)[0, 1]};
        next if $is_compressed && ($has_swept || -e $path =~ s/\.gz\z//r);
        ($is_compressed ? open $handle, '-|', 'gzip', '-dc', $path : open $handle, '<', $path) or next;
        my $id = $is_compressed ? $path : join ':', (stat $handle)[0, 1];
        push @files, {handle => $handle, id => $id, uid => $uid, of => "$uid\t$container", restart => $restart}
            if !$is_open{$id}++;
    }
}

# False once the file can have no more. Reading stops at its present size, or a flood would never end.
sub read_on {
    my ($file) = @_;
    my ($handle, $uid) = @$file{qw(handle uid)};
    my ($links, $size) = (stat $handle)[3, 7];
    my $is_pipe = -p _;
    @$file{qw(read rest)} = (0, '') if !$is_pipe && $size < $file->{read} && sysseek $handle, 0, 0;
    while (!is_full($uid) && ($is_pipe || $file->{read} < $size)) {
        my $got = sysread $handle, my $chunk, 1 << 16;
        defined $got or die "cannot read a log of $uid: $!\n";
        last if !$got;
        my @records = split /\n/, $file->{rest} . $chunk, -1;
        $file->{rest} = pop @records;
        take($file, $_) for @records;
        $file->{read} += $got;
        $bytes{$uid} += $got;
        print "full\t$uid\n" if is_full($uid);
    }
    printf "late\t%s\t%d\n", $file->{of}, time + 1 if delete $is_late{$file->{of}};
    return $links && !$is_pipe && !is_full($uid);
}

sub forget {
    delete $is_open{$_[0]{id}};
    return 0;
}

sub is_full {
    return $lines{$_[0]} > $most_lines || $bytes{$_[0]} > $most_bytes;
}

# The runtime writes a long line in parts, each but the last tagged P.
sub take {
    my ($file, $record) = @_;
    my ($date, $stream, $tag, $text) = $record =~ /(\d{4}-\S+) (stdout|stderr) ([PF])\S* ?(.*)/ or return;
    my $key = "$file->{of} $file->{restart} $stream";
    print "late\t$file->{of}\t", seconds_of($date), "\n" if delete $is_late{$file->{of}};
    $partial{$key} .= $text;
    return if $tag eq 'P';
    $lines{$file->{uid}}++;
    print "line\t$file->{of}\t", seconds_of($date), "\t", delete $partial{$key}, "\n";
}

# Of a date as RFC 3339 has it. Years begin in March here, so that a leap day is the last.
sub seconds_of {
    my ($year, $month, $day, $hour, $minute, $second, $fraction, $sign, $zone_hours, $zone_minutes) =
        $_[0] =~ /(\d+)-(\d+)-(\d+)T(\d+):(\d+):(\d+)(\.\d+)?(?:([+-])(\d+):(\d+))?/;
    ($year, $month) = $month < 3 ? ($year - 1, $month + 9) : ($year, $month - 3);
    my $days = 365 * $year + int($year / 4) - int($year / 100) + int($year / 400) + int((153 * $month + 2) / 5) + $day;
    my $zone = ($sign eq '-' ? -60 : 60) * ($zone_hours * 60 + $zone_minutes);
    return (($days - 719_469) * 86_400 + $hour * 3600 + $minute * 60 + $second - $zone) . $fraction;
}
