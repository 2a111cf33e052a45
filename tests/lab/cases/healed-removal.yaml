kubefault: 1
summary: A controller that came back before the kubelet looked does not make a pass.
lab: {distro: [kubeadm]}
steps:
  - fault: remove-controller
    level: besteffort
    mode: once
  - name: systemd puts back the controllers that its units need
    shell: systemctl daemon-reload
  - wait: {shell: 'grep -qw cpuset "$PODS_CGROUP"/*besteffort*/cgroup.subtree_control'}
  - check: node-is-up
    always: {shell: uptime}
    for: 2s
