# Finds the functions of a stripped Go program, by the table that Go keeps for its own stack traces.
# Perl is the only language beside shell that every node has. The formats are those of Go 1.18 on.
use strict;
use warnings;

my ($program, $machine, @segments, $table, $count, $text, $names, $deltas, $records);

sub bytes_at {
    my ($offset, $length) = @_;
    sysseek $program, $offset, 0;
    sysread $program, (my $bytes), $length;
    return $bytes;
}

sub load_program {
    my ($path) = @_;
    open $program, '<:raw', $path or die "cannot read $path: $!\n";
    my ($magic, $at, $headers);
    ($magic, $machine, $at, $headers) = unpack 'a5 x13 v x12 Q< x16 v', bytes_at(0, 64) . "\0" x 64;
    die "$path is not a 64-bit program\n" if $magic ne "\x7fELF\2";
    for my $header (unpack '(a56)*', bytes_at($at, 56 * $headers)) {
        my %segment;
        @segment{qw(type flags offset address size)} = unpack 'V2 Q<2 x8 Q<', $header;
        push @segments, \%segment if $segment{type} == 1;
    }
    # Not by its section, which has no name of its own in a position-independent program.
    for my $segment (reverse @segments) {
        $table = bytes_at(@$segment{qw(offset size)});
        while ($table =~ /[\xf0\xf1]\xff\xff\xff\0\0[\1\4]\x08/g) {
            my $start = $-[0];
            ($count, $text, my $at_names, my $at_units, my $at_deltas, my $at_records) = unpack "x$start x8 Q< x8 Q<3 x8 Q<2", $table;
            next if !$at_names || $at_names > 256 || $start + $at_records + 8 * $count > length $table;
            ($deltas, $records) = ($start + $at_deltas, $start + $at_records);
            $names = "\0" . substr $table, $start + $at_names, $at_units - $at_names;
            $text ||= start_of_text($segment->{address} + $start);
            return;
        }
    }
    die "$path is not a program of Go 1.18 or later\n";
}

# From Go 1.26 only the module's data has it, 22 words after its pointer to the table.
sub start_of_text {
    my $pointer = pack 'Q<', $_[0];
    for my $segment (grep { $_->{flags} & 2 } @segments) {
        my $data = bytes_at(@$segment{qw(offset size)});
        while ($data =~ /\Q$pointer\E.{152}(.{8}).{8}\1/sg) {
            return unpack 'Q<', $1 if $1 ne "\0" x 8;
        }
    }
    die "cannot tell where this program's code begins\n";
}

sub number_at {
    return unpack 'V', substr $table, $_[0], 4;
}

# The record of the function that has this address, if any has.
sub function_at {
    my ($offset, $low, $high) = ($_[0] - $text, 0, $count);
    return if $offset < 0 || $offset >= number_at($records + 8 * $count);
    while ($high - $low > 1) {
        my $middle = ($low + $high) >> 1;
        (number_at($records + 8 * $middle) <= $offset ? $low : $high) = $middle;
    }
    return $records + number_at($records + 8 * $low + 4);
}

sub name_of {
    my $from = 1 + number_at($_[0] + 4);
    return substr $names, $from, index($names, "\0", $from) - $from;
}

# Each place in the list of names at which this text ends one, as the whole name and its offset.
sub names_ending_in {
    my ($ending, $at, @found) = ("$_[0]\0", 0);
    while (($at = index $names, $ending, $at + 1) > 0) {
        my $from = rindex $names, "\0", $at;
        next if substr($names, $at - 1, 2) !~ m{^[\0/.]|[/.]$};
        push @found, [substr($names, $from + 1, $at + length($ending) - $from - 2), $from];
    }
    return @found;
}

# A record begins with its function's address and its name's offset. An inlined function has none.
sub records_named_at {
    my ($wanted, $at, @found) = (pack('V', $_[0]), $records + 8 * $count);
    while (($at = index $table, $wanted, $at + 1) > 0) {
        push @found, $at - 4 if (function_at($text + number_at($at - 4)) // 0) == $at - 4;
    }
    return @found;
}

# The whole name, and its records: a generic function may have several.
sub function_called {
    my ($wanted) = @_;
    my @named = names_ending_in($wanted);
    my @exact = grep { $_->[0] eq $wanted } @named;
    my %found;
    push @{$found{$_->[0]}}, records_named_at($_->[1]) for @exact ? @exact : @named;
    my @whole = sort grep { @{$found{$_}} } keys %found;
    return $whole[0], @{$found{$whole[0]}} if @whole == 1;
    die "$wanted is the ending of " . @whole . " functions:\n" . listed(@whole) if @whole;
    my $why = @named ? "$wanted is inlined in this program, so it has no entry" : "this program has no function $wanted";
    die "$why; the nearest are:\n" . listed(nearest($wanted));
}

sub listed {
    return join '', map { "  $_\n" } grep { defined } @_[0 .. 5];
}

sub nearest {
    my $wanted = lc $_[0];
    my ($last) = $wanted =~ /(\w*)\W*$/;
    my ($lower, %likeness) = (lc $names);
    my @triples = map { substr $wanted, $_, 3 } 0 .. length($wanted) - 3;
    for my $part (grep { length } substr($last, 0, 5), substr($last, -5), $wanted =~ /(\w+)\W+\w+$/) {
        my $at = 0;
        for (1 .. 1500) {
            last if ($at = index $lower, $part, $at) < 0;
            my $from = rindex $lower, "\0", $at;
            $at = index $lower, "\0", $at;
            my $name = substr $lower, $from + 1, $at - $from - 1;
            $likeness{$from} = grep({ index($name, $_) >= 0 } @triples) - length($name) / 100;
        }
    }
    my @found;
    for my $from (sort { $likeness{$b} <=> $likeness{$a} || $a <=> $b } keys %likeness) {
        push @found, map { name_of($_) } (records_named_at($from))[0] // ();
        last if @found == 6;
    }
    return @found;
}

# Each address of a function from which its frame has another size, with that size.
sub frame_sizes {
    my ($record) = @_;
    my ($address, $size, $at, @sizes) = ($text + number_at($record), -1, $deltas + number_at($record + 16));
    my $next = sub {
        my ($number, $shift, $byte) = (0, 0, 128);
        ($number, $shift) = ($number | (($byte = vec $table, $at++, 8) & 127) << $shift, $shift + 7) while $byte >= 128;
        return $number;
    };
    while ((my $change = $next->()) || !@sizes) {
        $size += $change & 1 ? -1 - ($change >> 1) : $change >> 1;
        push @sizes, [$address, $size];
        $address += $next->() * (is_arm() ? 4 : 1);
    }
    return @sizes;
}

# Once the frame is made. The very first instruction runs again if the stack has to grow.
sub entry_of {
    my @sizes = frame_sizes($_[0]);
    shift @sizes while @sizes > 1 && $sizes[1][1] > $sizes[0][1];
    return $sizes[0][0];
}

# A return probe would rewrite a stack that Go moves, so each return instruction gets a probe.
sub returns_of {
    my $return = is_arm() ? "\xc0\x03\x5f\xd6" : "\xc3";
    my (undef, @later) = frame_sizes($_[0]);
    return grep { bytes_at(offset_of($_), length $return) eq $return } map { $_->[1] ? () : $_->[0] } @later;
}

sub offset_of {
    my ($address) = @_;
    my ($segment) = grep { $_->{address} <= $address && $address < $_->{address} + $_->{size} } @segments;
    return $address - $segment->{address} + $segment->{offset};
}

sub is_arm {
    return $machine == 183;
}
