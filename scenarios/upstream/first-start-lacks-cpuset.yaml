kubefault: 1
summary: The kubelet's first start after a boot succeeds, though no unit has asked for cpuset.
upstream: https://github.com/kubernetes/kubernetes/issues/122955
marks: [upstream]
lab: {distro: kubeadm}
variants:
  bad: {lab: {kubernetes: 1.30.3}}
  good: {lab: {kubernetes: [1.32.3, ">=1.32"]}}
reproduces:
  kubernetes: 1.30
  checks: [starts-at-once]
  shows: {journal: 'root container \[kubepods\] doesn.t exist', unit: kubelet}
steps:
  # containerd's own Delegate=yes hides the bug on a stock node.
  - fault: write-file
    file: /etc/systemd/system/containerd.service.d/delegate.conf
    content: "[Service]\nDelegate=no\n"
  - shell: sync
  - fault: cut-power
    setup: true
  - name: a kubelet has got as far as starting a pod
    wait: {shell: pgrep -x containerd-shim}
  - check: starts-at-once
    never: {journal: Failed to start ContainerManager, unit: kubelet}
    for: 1s
    # The cut may lose the old kubelet's last lines. The line in question is the new one's.
    gaps: allow
