# Reads a question and its options from descriptor 3, and prints the status that answers it.
use strict;
our ($TRUE, $FALSE, $UNCONFIRMED, $GAP, $UNREADABLE) = 0 .. 4;

open my $arguments, '<&=', 3 or die "no question: $!\n";
our ($question, %asked) = map { chop; utf8::decode($_); $_ } do { local $/ = "\0"; <$arguments> };
my $status = eval { main->can($question)->() };
warn $@ if $@ && !ref $@;
print $status // (ref $@ ? $GAP : $UNREADABLE);

sub answer {
    return !defined $_[0] ? $UNREADABLE : $_[0] ? $TRUE : $FALSE;
}

sub read_file {
    open my $file, '<', $_[0] or die "cannot read $_[0]: $!\n";
    return join '', <$file>;
}

sub text_of {
    utf8::decode(my $text = read_file($_[0]));
    return $text;
}

sub write_to {
    my ($mode, $path, $text) = @_;
    open my $file, $mode, $path or die "cannot write $path: $!\n";
    syswrite($file, $text) == length $text or die "cannot write $path: $!\n";
}

# A source that is down ends the question with a gap.
sub output_of {
    open my $pipe, '-|', 'bash', '-c', 'exec timeout 60 "$@" 2>/dev/null', '-', @_ or die {};
    my $output = join '', <$pipe>;
    close $pipe or die {};
    return $output;
}
