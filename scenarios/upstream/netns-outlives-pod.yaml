kubefault: 1
summary: A runtime that dies between making a pod's network namespace and noting it leaves none behind.
upstream: https://github.com/containerd/cri/issues/568
marks: [upstream, traps]
lab: {distro: kubeadm}
# The report is closed. The sandbox is now stored first, but the namespace's random name still is not.
reproduces:
  checks: [no-netns]
  # The namespace never got as far as the CNI plugin, so it has no address.
  shows:
    all:
      - {not: {leftovers: none, kind: netns}}
      - {leftovers: none, kind: lease}
steps:
  - {fault: kill-process, process: runtime, when: {returns: netns.newNS}}
  - pod: {name: web}
  - kubectl: delete pod web
  - {check: no-netns, eventually: {leftovers: none, kind: netns}, within: 90s}
