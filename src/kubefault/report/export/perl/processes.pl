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

# By UID. A pod runs as many times as its most numerous container does.
sub copies_among {
    my (%running, %most);
    for (grep { $_->{name} } @_) {
        $most{$_->{pod}}++ if ++$running{"$_->{pod} $_->{name}"} > ($most{$_->{pod}} // 0);
    }
    return \%most;
}

sub has_copies {
    leaders_in(read_file($asked{before}));    # for their names
    my $copies = 0;
    $copies += $_ for values %{copies_among(of_the_named_pods(processes_now()))};
    return answer(compare(typed('number', $copies)));
}

sub write_duplicates {
    noted_processes();    # for their names
    my $copies = copies_among(processes_now());
    my @pods = grep { $copies->{$_} > 1 } sort keys %$copies;
    write_to('>', $asked{to}, join '', map { "duplicate $copies->{$_} copies of pod$_\n" } @pods);
    return $TRUE;
}

# At the opening of any window so far.
sub noted_processes {
    opendir my $folder, $ENV{SEEN} or die "cannot read $ENV{SEEN}: $!\n";
    return map { leaders_in(read_file("$ENV{SEEN}/$_")) } grep { /\.processes\z/ } readdir $folder;
}

sub has_same_containers {
    my ($before, $now) = map { join ' ', map { "$_->{pid}\@$_->{started}" } of_the_named_pods(@$_) }
        [leaders_in(read_file($asked{before}))], [processes_now()];
    return answer($before ? $before eq $now : undef);
}

# A pattern for the pods' UIDs, and for the IDs of the containers that they were seen with.
sub write_pod_ids {
    my @uids = map { uid_on_the_node($_) =~ s/-/[-_]/gr } ever_named();
    write_to('>', $asked{to}, join '|', @uids, map { $_->{container} } of_the_named_pods(noted_processes()));
    return $TRUE;
}
