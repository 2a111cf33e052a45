# Whether the node bears out a status. A pod reads Ready until its kubelet says otherwise.

sub is_confirmed {
    my ($item) = @_;
    my ($kind, $metadata, $status) = ($item->{kind}, $item->{metadata}, $item->{status} // {});
    return has_renewed_its_lease($item) if $kind eq 'Node';
    my @processes = processes_now();
    return still_runs($item, @processes) if $kind eq 'Pod';

    my @ready = grep { readiness($_) eq 'True' && still_runs($_, @processes) }
        listing("pod -n $metadata->{namespace}");
    if ($kind =~ /^Endpoint/) {
        my $field = $kind eq 'Endpoints' ? 'subsets[*].addresses[*]' : 'endpoints[?(@.conditions.ready==true)]';
        my %is_target = map { $_ => 1 } values_at("$field.targetRef.uid", $item);
        return keys %is_target <= grep { $is_target{$_->{metadata}{uid}} } @ready;
    }
    return 0 if ${$status->{observedGeneration} // $metadata->{generation}} < ${$metadata->{generation}};
    my $claimed = $status->{{DaemonSet => 'numberReady', Job => 'ready'}->{$kind} // 'readyReplicas'};
    my $wanted = $item->{spec}{selector}{matchLabels} // $item->{spec}{template}{metadata}{labels};
    for my $label (keys %$wanted) {
        @ready = grep { ($_->{metadata}{labels}{$label} // "\0") eq $wanted->{$label} } @ready;
    }
    return @ready >= spelling($claimed // 0);
}

sub readiness {
    return join ' ', values_at('status.conditions[?(@.type=="Ready")].status', $_[0]);
}

# Each container that is said to run, and the sandbox.
sub still_runs {
    my ($pod, @processes) = @_;
    my @own = grep { $_->{pod} eq uid_on_the_node($pod) } @processes;
    my %runs = map { $_->{container} => 1 } @own;
    my @claimed = map { values_at("status.${_}Statuses[?(\@.state.running)].containerID", $pod) }
        qw(initContainer container);
    return !@claimed || (!grep({ !$runs{s{.*//}{}r} } @claimed) && grep { !$_->{name} } @own);
}

# Since the first look. The status of a node that has been given up on needs no kubelet behind it.
sub has_renewed_its_lease {
    my ($node) = @_;
    return 1 if readiness($node) eq 'Unknown';
    my ($lease) = listing("lease -n kube-node-lease --field-selector metadata.name=$node->{metadata}{name}");
    my ($file, $renewed) = ("$ENV{HERE}/$asked{part}.lease", $lease->{spec}{renewTime} // '');
    write_to('>', $file, $renewed) if !-e $file;
    return read_file($file) ne $renewed;
}
