# One line for each shim and each process in a pod's cgroup. A process may end at any point of this.
use strict;

sub content_of {
    open my $file, '<', $_[0] or return;
    local $/;
    return scalar <$file>;
}

# Most processes are the kernel's threads, which are in the root cgroup.
my $root = $ENV{PODS_CGROUP} =~ s{/[^/]*$}{}r;
my %is_in_root = map { $_ => 1 } split ' ', content_of("$root/cgroup.procs") // '';
my $shim = '(' . substr($ENV{RUNTIME_SHIM}, 0, 15) . ')';

opendir my $proc, '/proc/' or die "/proc: $!\n";
for my $pid (grep { /^\d+$/ && !$is_in_root{$_} } readdir $proc) {
    # Under cgroup v1 there is a line for each hierarchy, and not all of them have the pods.
    my ($cgroup) = (content_of("/proc/$pid/cgroup") or next) =~ /^((?:0|\d+:pids):.*)/m;
    my $stat = content_of("/proc/$pid/stat") or next;
    my $is_in_pod = $cgroup =~ m{/kubepods};
    next if !$is_in_pod && index($stat, $shim) < 0;
    my @words = split /\0/, content_of("/proc/$pid/cmdline") // next;
    splice @words, 12;
    # The kubelet mounts each container's termination log from a folder named after it.
    my $mounts = $is_in_pod ? content_of("/proc/$pid/mountinfo") // next : '';
    my ($name) = $mounts =~ m{/pods/[^/]+/containers/([^/]+)/};
    chomp $stat;
    print join("\t", 'process', $cgroup, $name, $stat, "@words") =~ tr/\n/ /r, "\n";
}
