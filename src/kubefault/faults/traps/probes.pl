# The kernel's uprobes and BPF, by their system calls. Follows functions.pl. It needs Linux 5.12.
# All of it goes when this process ends.

sub kernel {
    my ($what, $on_x86, $on_arm, @arguments) = @_;
    my $result = syscall is_arm() ? $on_arm : $on_x86, @arguments;
    die "the kernel refused $what: $!\n" if $result < 0 && $what;
    return $result;
}

sub bpf {
    my ($what, $command, $attributes) = @_;
    return kernel($what, 321, 280, $command, $attributes, length $attributes);
}

# new_map TYPE KEY_SIZE VALUE_SIZE ENTRIES
sub new_map {
    return bpf('a BPF map', 0, pack 'V4', @_);
}

# Each instruction is its code, its target register, its source register, an offset and a constant.
sub new_program {
    my $code = join '', map { pack 'CCs<l<', $_->[0], $_->[1] | $_->[2] << 4, @$_[3, 4] } @_;
    my $licence = 'Dual BSD/GPL';
    return bpf('a BPF program', 5, pack 'V2 P p', 2, scalar @_, $code, $licence);
}

# It runs for every process of that file, on any CPU, and for those that start later too.
sub attach {
    my ($bpf_program, $path, $address) = @_;
    open my $source, '<', '/sys/bus/event_source/devices/uprobe/type' or die "this kernel has no uprobes\n";
    my $attributes = pack 'V2 x48 p Q< x56', scalar <$source>, 128, $path, offset_of($address);
    my $event = kernel('a uprobe', 298, 241, $attributes, -1, 0, -1, 0);
    kernel('a BPF program on a uprobe', 16, 29, $event, 0x40042408, $bpf_program);
    return $event;
}

sub touch {
    open my $file, '>', $_[0] or die "$_[0]: $!\n";
    print $file "$_[1]\n";
}
