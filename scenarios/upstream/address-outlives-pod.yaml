kubefault: 1
summary: A runtime that dies before it stores the CNI plugin's answer still gives the pod's address back.
upstream: https://github.com/containerd/containerd/pull/12923
marks: [upstream, traps]
lab: {distro: kubeadm}
variants:
  bad: {}
  good: {lab: {runtime: ["2.1", ">=2.1"]}}
reproduces:
  runtime: ">=1.7.23,<1.7.31"
  checks: [no-address]
  # The runtime says that it tore the network down, and only the namespace went.
  shows:
    all:
      - {journal: TearDown network for sandbox .* successfully, unit: runtime}
      - {leftovers: none, kind: netns}
      - {not: {leftovers: none, kind: lease}}
steps:
  - fault: kill-process
    process: runtime
    when: {returns: "cri/server.(*criService).setupPodNetwork"}
  - pod: {name: web}
  - kubectl: delete pod web
  - {check: no-address, eventually: {leftovers: none, kind: lease}, within: 90s}
