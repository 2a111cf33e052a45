kubefault: 1
summary: A pod is not restarted for no reason. Nothing here writes to cgroupfs.
upstream: https://github.com/kubernetes/kubernetes/issues/131567
marks: [cgroup]
lab: {distro: kubeadm}
variants:
  cgroupfs:
    lab: {runtime_cgroup_driver: cgroupfs}
    reproduces:
      checks: [keeps-cpuset, undisturbed]
      shows: {event: SandboxChanged, object: pod/web}
  systemd: {}
steps:
  # systemd keeps cpuset in a slice for as long as one delegated scope is left in it, and this pod
  # is from before the runtime's driver was set.
  - kubectl: -n kube-system delete daemonset kube-proxy --cascade=foreground
  - pod: {name: web}
  - shell: systemctl daemon-reload
  - check: keeps-cpuset
    always: {shell: 'grep -w cpuset "$PODS_CGROUP"/*besteffort*/cgroup.subtree_control'}
    for: 5s
  - kubectl: annotate pod web look=now
  - check: undisturbed
    never: {event: Killing|SandboxChanged, object: pod/web}
    since: start
    for: 20s
