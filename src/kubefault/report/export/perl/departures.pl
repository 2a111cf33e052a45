# Which pods are staying, and which volumes they are still owed.

sub is_staying {
    my ($pod) = @_;
    return !$pod->{metadata}{deletionTimestamp} && ($pod->{status}{phase} // '') !~ /\A(Succeeded|Failed)\z/;
}

sub write_present_uids {
    my ($present) = present_and_past($asked{objects});
    write_to('>', $asked{to}, join ' ', map { $_->{metadata}{uid} } @$present);
    return $TRUE;
}

sub are_staying {
    my ($present) = present_and_past($asked{objects});
    my %stays = map { $_->{metadata}{uid} => 1 } grep { is_staying($_) } @$present;
    my @uids = split ' ', read_file($asked{uids});
    return answer(@uids && !grep { !$stays{$_} } @uids);
}

# Takes from a census each staged CSI volume that a pod on its node claims. The kubelet's paths
# have a volume's name, or since 1.24 the hash of its handle.
sub drop_claimed_volumes {
    my %bound = map { identity('', $_->{metadata}) => $_->{spec}{volumeName} } listing('persistentvolumeclaim -A');
    my %handles = map { $_->{metadata}{name} => $_->{spec}{csi}{volumeHandle} } listing('persistentvolume');
    my %is_claimed;
    for my $pod (grep { is_staying($_) } listing('pods -A')) {
        for my $claim (map { claim_of($pod, $_) } @{$pod->{spec}{volumes} // []}) {
            my $name = $bound{identity('', {%{$pod->{metadata}}, name => $claim})} // next;
            my $handle = $handles{$name} // next;
            my ($hash) = split ' ', output_of('bash', '-c', 'printf %s "$1" | sha256sum', '-', $handle);
            $is_claimed{node_of($pod) . " $_"} = 1 for $name, $hash;
        }
    }
    my $staged = qr{\A(?:mount|directory) \S*(?|/([^/]+)/globalmount|/volumeDevices/staging/([^/ ]+)\S*) on (\S+)$};
    write_to('>', $asked{file}, join '', grep { !(/$staged/ && $is_claimed{"$2 $1"}) } split /^/, read_file($asked{file}));
    return $TRUE;
}
