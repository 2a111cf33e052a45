# What the API says now, and what it has said: `follow` keeps a log of each selection's versions.

sub listing {
    my $json = output_of('kubectl', '--request-timeout=20s', 'get', split(' ', $_[0]), '-o', 'json');
    return @{from_json($json)->{items}};
}

sub log_lines {
    my $log = $_[0] // $asked{log};
    return -e $log ? read_file($log) =~ /(.*\n)/g : ();
}

# A line that a dying kubectl cut short is no news.
sub news_in {
    my $news = eval { from_json($_[0]) } // {};
    return $news->{object}{metadata}{uid} || ($news->{type} // '') eq 'DISTURBED' ? $news : ();
}

sub add_to_log {
    write_to('>>', $asked{log}, to_json({type => 'ADDED', object => $_}) . "\n") for @_;
    return @_;
}

# Every object that the selection has ever covered: the API may forget what still runs.
sub ever_named {
    my %is_read;
    my @firsts = grep { /"uid"/ && /\}$/ && !$is_read{join ' ', /"uid":"(.*?)"/g}++ } log_lines();
    my @objects = map { $_->{object} } map { news_in($_) } @firsts;
    return @objects ? @objects : add_to_log(eval { listing($asked{objects}) });
}

# A static pod's own UID differs from that of its mirror.
sub uid_on_the_node {
    my $metadata = $_[0]{metadata};
    return $metadata->{annotations}{'kubernetes.io/config.mirror'} // $metadata->{uid};
}

# Also those that are gone, as with their namespace, each as the watch last saw it.
sub all_events {
    my %listed = map { $_->{metadata}{uid} => $_ } listing('events -A');
    # Parsing is slow, and most lines are of events that are still there.
    my @lines = grep { !grep { $listed{$_} } /"uid":"(.*?)"/g } log_lines($asked{events});
    my %gone = map { $_->{metadata}{uid} => $_ } map { $_->{object} // () } map { news_in($_) } @lines;
    return values %{{%gone, %listed}};
}

# How often the watch has been away for longer than the API can replay.
sub count_losses {
    return scalar grep { /"code":410\b/ } log_lines($asked{events});
}

sub count_events {
    my %counts = (losses => count_losses(), map { $_->{metadata}{uid} => repeats_of($_) } all_events());
    write_to('>', $asked{before}, to_json(\%counts));
    return $TRUE;
}

sub repeats_of {
    return spelling(($_[0]{series} // $_[0])->{count} // 1) || 1;
}

# Counted from what was there when the window opened, so no clock decides.
sub had_event {
    my %is_subject = map { identity($_->{kind}, $_->{metadata}) => 1 } $asked{objects} ? ever_named() : ();
    return $GAP if !-s $asked{before};
    my ($before, $total) = (from_json(read_file($asked{before})), 0);
    for my $event (all_events()) {
        my $about = $event->{involvedObject};
        next if $asked{objects} && !$is_subject{identity($about->{kind}, $about)};
        next if !found($asked{pattern}, map { $_ // '' } @$event{qw(type reason message)});
        $total += repeats_of($event) - ($before->{$event->{metadata}{uid}} // 0);
    }
    return $TRUE if $total >= $asked{times};
    return !$asked{gaps} && count_losses() > $before->{losses} ? $GAP : $FALSE;
}

sub identity {
    my ($kind, $named) = @_;
    return join '/', map { $_ // '' } $kind, @$named{qw(namespace name)};
}
