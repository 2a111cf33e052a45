kubefault: 1
summary: A deleted pod is cleaned up, even if a confined process has strayed into its cgroup.
marks: [apparmor]
variants:
  kubelet: {lab: {distro: kubeadm}}
  kubelite: {lab: {distro: labsnap}}
reproduces:
  checks: [no-kill-loop, cleaned-up]
  shows:
    journal: Failed to kill all the processes attached to cgroup.*permission denied
    unit: kubelet
    at_least: 3
steps:
  - pod: {name: web}
  - fault: deny-signals
    pod: web
    target: stray
    profile: libvirtd
    peer: kubelet
    rule: omit
  - kubectl: delete pod web --wait=false
  - check: cleaned-up
    eventually: {all: [{gone: pod/web}, {leftovers: none}]}
    within: 30s
  - check: no-kill-loop
    never: {journal: Failed to kill all the processes attached to cgroup, unit: kubelet}
    for: 1s
