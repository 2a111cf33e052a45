# Containers as the node's processes show them, whether or not the runtime knows them.

# The first process of each container. Its children come and go; it does not.
sub leaders_in {
    my (@processes, %has_leader);
    for (split /\n/, $_[0]) {
        my (undef, $cgroup, $name, $stat) = split /\t/;
        my ($pid, $command, $rest) = ($stat // '') =~ /\A(\d+) \((.*)\) ([^ZX].*)/ or next;
        my ($pod) = $cgroup =~ /pod([0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){4}[0-9a-f]{8})/ or next;
        my ($container) = $cgroup =~ /([0-9a-f]{64})/ or next;
        next if $command eq substr $ENV{RUNTIME_SHIM}, 0, 15;
        my %process = (pid => $pid, started => (split ' ', $rest)[19], name => $name);
        push @processes, {%process, pod => $pod =~ tr/_/-/r, container => $container};
    }
    recall_names(@processes);
    return grep { !$has_leader{$_->{container}}++ }
        sort { $a->{started} <=> $b->{started} || $a->{pid} <=> $b->{pid} } @processes;
}

# A container can lose the mount that gives its name, and run on.
sub recall_names {
    my $file = "$ENV{SEEN}/container-names";
    my %names = -e $file ? split ' ', read_file($file) : ();
    for my $process (grep { $_->{name} && !$names{$_->{container}} } @_) {
        $names{$process->{container}} = $process->{name};
        write_to('>>', $file, "$process->{container} $process->{name}\n");
    }
    $_->{name} ||= $names{$_->{container}} for @_;
}

sub processes_now {
    return leaders_in(output_of('bash', "$ENV{WORK}/processes.sh"));
}

sub of_the_named_pods {
    my %is_named = map { uid_on_the_node($_) => 1 } ever_named();
    return grep { $is_named{$_->{pod}} } @_;
}

# A pod runs as many times as its most numerous container does.
sub has_copies {
    my (%running, %most);
    leaders_in(read_file($asked{before}));    # for their names
    for (grep { $_->{name} } of_the_named_pods(processes_now())) {
        $most{$_->{pod}}++ if ++$running{"$_->{pod} $_->{name}"} > ($most{$_->{pod}} // 0);
    }
    my $copies = 0;
    $copies += $_ for values %most;
    return answer(compare(typed('number', $copies)));
}

sub has_same_containers {
    my ($before, $now) = map { join ' ', map { "$_->{pid}\@$_->{started}" } of_the_named_pods(@$_) }
        [leaders_in(read_file($asked{before}))], [processes_now()];
    return answer($before ? $before eq $now : undef);
}

sub write_pod_uids {
    write_to('>', $asked{to}, join '|', map { uid_on_the_node($_) =~ s/-/[-_]/gr } ever_named());
    return $TRUE;
}
