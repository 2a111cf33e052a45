# Calico's addresses.

# An address is written as its block and its place there, as in 10.1.7.8/29+4.
sub write_calico_leases {
    my @lines;
    for my $block (map { $_->{spec} } listing('ipamblocks.crd.projectcalico.org')) {
        my @indexes = @{$block->{allocations}};
        for my $place (grep { defined $indexes[$_] } 0 .. $#indexes) {
            my $owner = $block->{attributes}[${$indexes[$place]}];
            next if !$owner->{secondary}{pod} || $owner->{secondary}{node} ne $asked{node};
            push @lines, "$block->{cidr}+$place " . ($owner->{handle_id} =~ s/.*\.//r) . "\n";
        }
    }
    write_to('>', $asked{to}, join '', @lines);
    return $TRUE;
}
