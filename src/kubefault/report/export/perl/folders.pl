# Where a pod's path leads.

# Writes a line for each pod: its node and the path, or nothing if it is on no node.
sub write_pod_paths {
    my ($present, $all) = present_and_past($asked{objects});
    my @pods = @$present || $asked{living} ? @$present : @$all;
    my @lines = eval { map { path_of($_) . "\n" } @pods };
    die $@ if ref $@;
    write_to('>', $asked{to}, $@ || join '', @lines);
    return $@ ? $UNREADABLE : $TRUE;
}

# The last version of each object. While the API is down, its log has to do.
sub present_and_past {
    my ($objects) = @_;
    local $asked{log} = log_for($objects);
    my @news = last_news();
    my %is_logged = map { $_->{object}{metadata}{uid} => 1 } @news;
    my @present = eval { listing($objects) };
    @present = map { $_->{object} } grep { $_->{type} ne 'DELETED' } @news if $@;
    add_to_log(grep { !$is_logged{$_->{metadata}{uid}} } @present);
    my %is_present = map { $_->{metadata}{uid} => 1 } @present;
    return \@present, [grep({ !$is_present{$_->{metadata}{uid}} } map { $_->{object} } @news), @present];
}

sub log_for {
    return "$ENV{SEEN}/" . ($_[0] =~ s/[^[:alnum:]=!,.-]/_/gr) . '.log';
}

sub last_news {
    my (%is_read, %is_known);
    my @lasts = grep { /"uid"/ && /\}$/ && !$is_read{join ' ', /"uid":"(.*?)"/g}++ } reverse log_lines();
    return reverse grep { !$is_known{$_->{object}{metadata}{uid}}++ } map { news_in($_) } @lasts;
}

# As the lab called it.
sub node_of {
    my $name = $_[0]{spec}{nodeName} or return '';
    return (map { /\ANODE(\d+)_NAME\z/ && $ENV{$_} eq $name ? "node$1" : () } keys %ENV)[0] // die "there is no node $name\n";
}

sub path_of {
    my ($pod) = @_;
    my ($volume) = grep { $_->{name} eq $asked{volume} } @{$pod->{spec}{volumes} // []};
    die "$pod->{metadata}{name} has no volume $asked{volume}\n" if $asked{volume} ne '' && !$volume;
    my $node = node_of($pod) or return '';
    my $folder = "$ENV{KUBELET_ROOT}/pods/" . uid_on_the_node($pod);
    $folder = folder_of_volume($pod, $volume, $folder) if $volume;
    utf8::encode(my $path = $asked{below} eq '' ? $folder : "$folder/$asked{below}");
    return "$node $path";
}

sub folder_of_volume {
    my ($pod, $source, $folder) = @_;
    my %plugins = (
        emptyDir => 'empty-dir', configMap => 'configmap', downwardAPI => 'downward-api', gitRepo => 'git-repo',
        local => 'local-volume', map { $_ => $_ } qw(secret projected csi nfs iscsi fc),
    );
    my $name = $source->{name};
    my ($claim) = claim_of($pod, $source);
    if (defined $claim) {
        $name = spec_of("persistentvolumeclaim -n $pod->{metadata}{namespace}", $claim)->{volumeName};
        $source = spec_of('persistentvolume', $name // '');
        die "the claim $claim was never seen bound to a volume\n" if !%$source;
    }
    return $source->{hostPath}{path} if $source->{hostPath};
    my ($plugin) = map { $plugins{$_} // () } keys %$source;
    die "the volume $asked{volume} is of a kind with no known folder\n" if !$plugin || ($source->{volumeMode} // '') eq 'Block';
    return "$folder/volumes/kubernetes.io~$plugin/$name" . ($plugin eq 'csi' ? '/mount' : '');
}

sub claim_of {
    my ($pod, $volume) = @_;
    return $volume->{ephemeral} ? "$pod->{metadata}{name}-$volume->{name}" : values_at('persistentVolumeClaim.claimName', $volume);
}

sub spec_of {
    my ($objects, $name) = @_;
    my (undef, $all) = present_and_past($objects);
    return (map { $_->{spec} } grep { $_->{metadata}{name} eq $name } @$all)[-1] // {};
}
