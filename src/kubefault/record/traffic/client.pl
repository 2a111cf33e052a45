# Sends a request every $EVERY seconds, whether or not the earlier ones have been answered.
# Prints them in the order of their sending: its uptime, its duration, and why it failed if it did.
# Perl is the only language beside shell that every node has.
use strict;
use warnings;
use Errno;
use Fcntl;
use Socket;

my ($protocol, $port, $asked, $every, $timeout) = @ENV{qw(PROTOCOL PORT ASKED EVERY TIMEOUT)};
my $server = pack_sockaddr_in($port, inet_aton($ENV{ADDRESS}));
my (@unprinted, $flow);
my $number = 0;
$| = 1;
$SIG{PIPE} = 'IGNORE';

# No fault steps this clock.
sub now {
    open my $uptime, '<', '/proc/uptime' or die "/proc/uptime: $!\n";
    return (split ' ', <$uptime>)[0];
}

sub connected {
    socket my $socket, PF_INET, $_[0], 0 or return;
    fcntl $socket, F_SETFL, O_NONBLOCK;
    return connect($socket, $server) || $!{EINPROGRESS} ? $socket : undef;
}

sub end {
    my ($request, $why) = @_;
    @$request{qw(took why socket)} = (now() - $request->{sent}, $why, undef);
}

sub awaiting {
    return grep { !defined $_->{why} } @unprinted;
}

sub begin {
    push @unprinted, my $request = {sent => now(), mark => sprintf("kubefault %08d\n", ++$number), got => '', excused => 0};
    my $sent;
    if ($protocol eq 'udp') {
        # One source port for all, as a real client has. That is what a stale conntrack entry breaks.
        $sent = ($flow //= connected(SOCK_DGRAM)) && send $flow, $request->{mark}, 0;
    } elsif ($protocol eq 'dns') {
        my $query = pack('n6', $number % 65536, 0x100, 1, 0, 0, 0) . pack('(C/a)*', split /\./, $asked) . pack('xnn', 1, 1);
        $sent = ($request->{socket} = connected(SOCK_DGRAM)) && send $request->{socket}, $query, 0;
    } else {
        $sent = $request->{is_connecting} = $request->{socket} = connected(SOCK_STREAM);
    }
    end($request, "$!") if !$sent;
}

sub on_connection {
    my ($request) = @_;
    $request->{is_connecting} = 0;
    return end($request, "$!") if $! = unpack 'i', getsockopt $request->{socket}, SOL_SOCKET, SO_ERROR;
    return end($request, '') if $protocol eq 'tcp';
    syswrite $request->{socket}, "GET $asked HTTP/1.0\r\nHost: $ENV{HOST}:$port\r\n\r\n" or end($request, "$!");
}

sub on_data {
    my ($request) = @_;
    my $length = sysread $request->{socket}, my $data, 65536;
    return end($request, "$!") if !defined $length;
    return end($request, dns_failure($data)) if $protocol eq 'dns';
    $request->{got} .= $data if length $request->{got} < 65536;
    $request->{length} += $length;
    end($request, http_failure(@$request{qw(got length)})) if !$length;
}

# An answer is for the request that it quotes, or else for the latest.
sub on_datagram {
    my $length = sysread $flow, my $data, 65536;
    my ($why, @open) = (defined $length ? '' : "$!", awaiting());
    @open = grep { $_->{mark} eq $1 } @open if $length && $data =~ /(kubefault \d{8}\n)/;
    end($open[-1], $why) if @open;
}

sub dns_failure {
    my (undef, $flags, undef, $answers) = unpack 'n4', $_[0] . "\0" x 8;
    my %failures = (2 => 'SERVFAIL', 3 => 'NXDOMAIN', 5 => 'REFUSED');
    return $flags & 15 ? $failures{$flags & 15} // 'DNS error ' . ($flags & 15) : $answers ? '' : 'no address';
}

sub http_failure {
    my ($head, $status) = $_[0] =~ m{\A(HTTP/\S+ (\d{3}).*?\n\r?\n)}s or return $_[1] ? 'no whole HTTP answer' : 'closed with no answer';
    return "HTTP $status" if $status >= 400;
    return $head =~ /^content-length: *(\d+)/mi && $_[1] - length $head < $1 ? 'the answer was cut short' : '';
}

my $due = my $wake = now();
while (1) {
    my $now = now();
    # The time for which this client was held up is not the server's.
    $_->{excused} += $now - $wake for $now - $wake > 0.1 ? awaiting() : ();
    if ($now >= $due) {
        begin();
        $due = $due + $every > $now ? $due + $every : $now + $every;
    }
    my ($readable, $writable) = ('', '');
    my @open = grep { $_->{socket} } awaiting();
    vec($_->{is_connecting} ? $writable : $readable, fileno $_->{socket}, 1) = 1 for @open;
    vec($readable, fileno $flow, 1) = 1 if $flow;
    $wake = awaiting() && $due > $now + 0.2 ? $now + 0.2 : $due;
    if (select($readable, $writable, undef, $wake - $now) > 0) {
        for my $request (@open) {
            my $descriptor = fileno $request->{socket};
            vec($writable, $descriptor, 1) ? on_connection($request) : vec($readable, $descriptor, 1) && on_data($request);
        }
        on_datagram() if $flow && vec $readable, fileno $flow, 1;
    }
    end($_, "no answer in $timeout s") for grep { $now - $_->{sent} - $_->{excused} > $timeout } awaiting();
    # With its pod's sandbox gone, there is no client whose requests could fail.
    last if $ENV{NETNS} && !-e $ENV{NETNS};
    printf "%.2f %.2f %s\n", @{shift @unprinted}{qw(sent took why)} while @unprinted && defined $unprinted[0]{why};
}
