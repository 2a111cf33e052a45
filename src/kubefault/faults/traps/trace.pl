# Notes each entry into the functions that end as $FUNCTIONS do. At each SIGUSR1 it writes those so
# far to a file: a line has the function and its callers, with tabs between. Follows probes.pl.

my ($most, $size) = (100_000, 384);
load_program($ENV{PROGRAM});
my $queue = new_map(22, 0, $size, $most);

# A record is the probe's own address, and then the stack.
for my $function (map { records_named_at($_->[1]) } map { names_ending_in($_) } split ' ', $ENV{FUNCTIONS}) {
    my $address = entry_of($function);
    my $note = new_program(
        [0x7a, 10, 0, -$size, $address],                    # record[0] = the address
        [0xbf, 2, 10, 0, 0], [0x07, 2, 0, 0, 8 - $size],    # r2 = &record[1]
        [0xb7, 3, 0, 0, $size - 8], [0xb7, 4, 0, 0, 256],   # r3 = its size, r4 = BPF_F_USER_STACK
        [0x85, 0, 0, 0, 67],                                # bpf_get_stack(r1, r2, r3, r4)
        [0x18, 1, 1, 0, $queue], [0, 0, 0, 0, 0],           # r1 = the queue
        [0xbf, 2, 10, 0, 0], [0x07, 2, 0, 0, -$size],       # r2 = record
        [0xb7, 3, 0, 0, 0], [0x85, 0, 0, 0, 87],            # bpf_map_push_elem(r1, r2, 0)
        [0xb7, 0, 0, 0, 0], [0x95, 0, 0, 0, 0],             # return 0
    );
    attach($note, $ENV{PROGRAM}, $address);
    kernel('', 3, 57, $note);
}

sub take_all {
    my ($record, @records) = ("\0" x $size);
    vec($record, 0, 8) = 0;    # a copy of its own, for the kernel to write to
    push @records, pack 'a*', $record while bpf('', 21, pack 'V x12 P x8', $queue, $record) == 0;
    die "there were more than $most calls, and some are lost\n" if @records >= $most;
    return @records;
}

my (%names, %lines);

# A position-independent program is loaded elsewhere than its file says.
sub line_of {
    my ($address, $here, @callers) = unpack 'Q<*', $_[0];
    my @places = ($address, map { $_ - 1 - $here + $address } grep { $_ } @callers);
    return join "\t", grep { length } map { $names{$_} //= (map { name_of($_) } function_at($_))[0] // '' } @places;
}

my $asked = 0;
$SIG{USR1} = sub { $asked++ };
touch("$ENV{STATE}/armed", $$);
for (my $done = 1;; $done++) {
    select undef, undef, undef, 0.2 until $asked >= $done;
    touch("$ENV{STATE}/part", join "\n", map { $lines{$_} //= line_of($_) } take_all());
    rename "$ENV{STATE}/part", "$ENV{STATE}/part-$done";
}
