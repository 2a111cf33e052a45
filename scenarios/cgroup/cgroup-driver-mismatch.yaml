kubefault: 1
summary: A new pod keeps cpuset, and keeps running. Nothing here writes to cgroupfs.
upstream: https://github.com/kubernetes/kubernetes/issues/131567
marks: [cgroup, upstream]
lab: {distro: kubeadm}
variants:
  # The kubelet's driver is systemd in both.
  cgroupfs:
    lab: {runtime_cgroup_driver: cgroupfs}
    reproduces:
      checks: [keeps-cpuset, undisturbed]
      shows:
        all:
          - {event: Stopping container, object: pod/web}
          - &lacks-cpuset
            shell: grep -sLw cpuset "$PODS_CGROUP"/*besteffort*/*pod*/cgroup.controllers | grep .
  systemd: {}
steps:
  # systemd keeps cpuset in a slice while one delegated scope is left in it, and this pod has one:
  # it is from before the runtime's driver was set.
  - kubectl: -n kube-system delete daemonset kube-proxy --cascade=foreground --ignore-not-found
  - pod: {name: web, wait: false}
  - wait: {event: Started, object: pod/web}
    since: start
  - check: keeps-cpuset
    never: *lacks-cpuset
    for: 20s
  - check: undisturbed
    never: {event: Killing|SandboxChanged, object: pod/web}
    since: start
    for: 1s
