# Containers' lines, as the nodes' readers have printed them.

# Writes a line for each pod: its UID, whether it has run, and its node.
sub write_logging_pods {
    my (undef, $pods) = present_and_past($asked{objects});
    my (@lines, $has_container);
    for my $pod (@$pods) {
        my @kinds = qw(container initContainer ephemeralContainer);
        my $is_meant = sub { $_[0]{name} eq ($asked{container} // $_[0]{name}) };
        my $has_run = grep { $is_meant->($_) && $_->{containerID} } map { values_at("status.${_}Statuses[*]", $pod) } @kinds;
        $has_container ||= grep { $is_meant->($_) } map { values_at("spec.${_}s[*]", $pod) } @kinds;
        push @lines, join(' ', uid_on_the_node($pod), $has_run, node_of($pod)) . "\n";
    }
    write_to('>', $asked{to}, join '', @lines);
    return answer(!@$pods || $has_container ? 1 : 0);
}

sub has_log_lines {
    my (%has_run, %nodes, %is_found, %matches, $has_gap, $is_silent, $is_full);
    for (split /\n/, read_file($asked{pods})) {
        my ($uid, $has_run, $node) = split ' ';
        $has_run{$uid} = $has_run;
        $nodes{$node}{$uid} = 1 if $node;
    }
    for my $node (keys %nodes) {
        my ($since, $began) = read_file("$ENV{SEEN}/$asked{window}.$node.time");
        my @records = $since ? split /\n/, read_file("$asked{pods}.$node") : ();
        $is_silent ||= !@records;
        for (@records) {
            my ($kind, $uid, $container, $time, $text) = split /\t/, $_, 5;
            $has_gap = 1 if $kind eq 'began' && $began++;
            next if !$nodes{$node}{$uid // ''} || ($kind ne 'full' && $container ne ($asked{container} // $container));
            $is_found{$uid} = 1;
            $is_full ||= $kind eq 'full';
            $has_gap = 1 if $kind eq 'late' && $time > $since;
            next if $kind ne 'line' || $time < $since;
            utf8::decode($text);
            $matches{$_} = 1 if found($asked{pattern}, $text);
        }
    }
    return $TRUE if keys %matches >= $asked{times};
    return $GAP if $is_silent;
    # No log is not the same as an empty one.
    return $UNREADABLE if $is_full || grep { $has_run{$_} && !$is_found{$_} } keys %has_run;
    return ($has_gap || -e "$ENV{SEEN}/clock-stepped") && $asked{gaps} ne 'allow' ? $GAP : $FALSE;
}
