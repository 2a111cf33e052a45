# In place of trap.pl. It needs no kernel: $PROGRAM is a folder, and has the file `reached` once the
# process whose ID is in its `pid` has got there.
sub touch {
    open my $file, '>', $_[0] or die "$_[0]: $!\n";
    print $file "$_[1]\n";
}

alarm 80;
$SIG{TERM} = sub { print "it was never entered\n"; exit 1 };
touch("$ENV{STATE}/armed", $ENV{FUNCTION});
select undef, undef, undef, 0.02 until -e "$ENV{PROGRAM}/reached";
open my $file, '<', "$ENV{PROGRAM}/pid" or die "pid: $!\n";
kill 'STOP', my $process = <$file>;
touch("$ENV{STATE}/held", $process);
touch("$ENV{PROGRAM}/held-on", $ENV{ASKED});
unlink "$ENV{STATE}/waiter";
print "$process\n";
