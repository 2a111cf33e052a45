# Whether an object is ready. For a workload, that is when `kubectl rollout status` would end.

sub is_rolled_out {
    my ($item) = @_;
    my ($kind, $generation) = ($item->{kind}, number_at('metadata.generation', $item, 0));
    my $is_workload = $kind =~ /\A(Deployment|StatefulSet|DaemonSet|ReplicaSet)\z/;
    return 0 if $item->{metadata}{deletionTimestamp};
    return 0 if $kind ne 'Pod' && number_at('status.observedGeneration', $item, $is_workload ? 0 : $generation) < $generation;
    return has_its_replicas($item) if $is_workload;
    my $wanted = $kind eq 'Job' ? 'Complete' : 'Ready';
    my ($status) = values_at(qq{status.conditions[?(\@.type=="$wanted")].status}, $item);
    return defined $status ? 0 + ($status eq 'True') : $kind =~ /\A(Pod|Node|Job)\z/ ? 0 : undef;
}

sub has_its_replicas {
    my ($item) = @_;
    my ($kind, $is_daemon) = ($item->{kind}, $item->{kind} eq 'DaemonSet');
    my $wanted = $is_daemon ? number_at('status.desiredNumberScheduled', $item, 0) : number_at('spec.replicas', $item, 1);
    my ($ready, $updated, $available) = map { number_at("status.$_", $item, 0) }
        $is_daemon ? qw(numberReady updatedNumberScheduled numberAvailable) : qw(readyReplicas updatedReplicas availableReplicas);
    my $has_updates = $kind ne 'ReplicaSet' && !grep { $_ eq 'OnDelete' } values_at('spec.updateStrategy.type', $item);
    return 0 if $ready < $wanted;
    return 0 if $has_updates && $updated < $wanted - number_at('spec.updateStrategy.rollingUpdate.partition', $item, 0);
    return 0 if $kind eq 'Deployment' && number_at('status.replicas', $item, 0) > $updated;
    return $kind eq 'StatefulSet' || $available >= ($kind eq 'Deployment' ? $updated : $wanted) ? 1 : 0;
}

sub number_at {
    my ($field, $item, $otherwise) = @_;
    return spelling((values_at($field, $item))[0] // $otherwise);
}
