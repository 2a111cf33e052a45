kubefault: 1
summary: A ConfigMap's files appear in its volume, even if the kubelet dies while it writes them.
upstream: https://github.com/kubernetes/kubernetes/issues/121472
marks: [upstream, traps, storage]
lab: {distro: kubeadm}
variants:
  bad: {lab: {kubernetes: 1.29.4}}
  good: {lab: {kubernetes: [1.32.3, ">=1.30"]}}
reproduces:
  kubernetes: "<1.30"
  checks: [readable]
  # The content is there, and the link to it is not.
  shows:
    all:
      - {ready: web}
      - {file: {pod: web, volume: data, path: ..data/colour}}
      - {not: {file: &colour {pod: web, volume: data, path: colour}}}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: green}}
  - {fault: kill-process, process: kubelet, when: {enters: createUserVisibleFiles}}
  - pod:
      name: web
      spec: {automountServiceAccountToken: false, volumes: [{name: data, configMap: {name: settings}}]}
  - {check: readable, eventually: {file: *colour, is: green}, within: 20s}
