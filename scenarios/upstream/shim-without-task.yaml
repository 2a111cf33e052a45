kubefault: 1
summary: A runtime that dies between starting a shim and giving it a task leaves no shim behind.
upstream: https://github.com/containerd/containerd/issues/6860
marks: [upstream, traps]
lab: {distro: kubeadm}
variants:
  bad: {lab: {runtime: "1.6"}}
  good: {marks: [smoke]}
reproduces:
  runtime: "<1.7"
  checks: [no-shim]
  # The new runtime has not noticed, and the shim has no child.
  shows:
    all:
      - {not: {journal: cleaning leaked shim process, unit: runtime}}
      - {not: {leftovers: none, kind: shim}}
steps:
  - {fault: kill-process, process: runtime, when: {enters: "(*shimTask).Create"}}
  - pod: {name: web}
  - kubectl: delete pod web
  - {check: no-shim, eventually: {leftovers: none, kind: shim}, within: 90s}
