# Stops the process that gets to $POINT (enters or returns) of $FUNCTION in $PROGRAM for the $HIT'th
# time, and prints its ID. Follows probes.pl.

load_program($ENV{PROGRAM});
my ($name, @functions) = function_called($ENV{FUNCTION});
my @addresses = map { $ENV{POINT} eq 'enters' ? entry_of($_) : returns_of($_) } @functions;
die "$name has no frame, or never returns, so its return cannot be told; use `enters`\n" if !@addresses;

# Its one value is the number of hits, and the ID of the process that was stopped.
my $map = new_map(2, 4, 16, 1);
my $stop = new_program(
    [0x18, 6, 2, 0, $map], [0, 0, 0, 0, 0],    # r6 = the value's address
    [0xb7, 1, 0, 0, 1],                        # r1 = 1
    [0xdb, 6, 1, 0, 1],                        # r1 = atomic_fetch_add(r6, r1)
    [0x55, 1, 0, 4, $ENV{HIT} - 1],            # if r1 != HIT - 1, skip four
    [0x85, 0, 0, 0, 14],                       # r0 = bpf_get_current_pid_tgid()
    [0x7b, 6, 0, 8, 0],                        # r6[1] = r0
    [0xb7, 1, 0, 0, 19],                       # To this very thread, which would otherwise run on:
    [0x85, 0, 0, 0, 117],                      # bpf_send_signal_thread(SIGSTOP)
    [0xb7, 0, 0, 0, 0], [0x95, 0, 0, 0, 0],    # return 0
);
my @events = map { attach($stop, $ENV{PROGRAM}, $_) } @addresses;

sub hits_and_process {
    my ($key, $value) = ("\0" x 4, pack 'x16');
    vec($value, 0, 8) = 0;    # a copy of its own, for the kernel to write to
    bpf('a look at a BPF map', 1, pack 'V x4 P P x8', $map, $key, $value);
    return unpack 'Q< x4 V', $value;
}

my $is_disarmed;
$SIG{TERM} = sub { $is_disarmed = 1 };
touch("$ENV{STATE}/armed", $name);
select undef, undef, undef, 0.05 until $is_disarmed || (hits_and_process())[1];
kernel('', 3, 57, $_) for $is_disarmed ? @events : ();
my ($hits, $process) = hits_and_process();
if (!$process) {
    my $did = $ENV{POINT} eq 'enters' ? 'was entered' : 'returned';
    print "$name $did $hits times, and the trap is for hit $ENV{HIT}\n";
    exit 1;
}
touch("$ENV{STATE}/held", $process);
unlink "$ENV{STATE}/waiter";
$| = 1;
print "$process\n";
# Taking the probes away is slow, and the process is waiting. A child can do it.
if (!fork) {
    close $_ for *STDIN, *STDOUT, *STDERR;
    sleep 1;
}
