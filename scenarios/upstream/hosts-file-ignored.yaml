kubefault: 1
summary: A registry's hosts.toml needs no more than its `server`.
upstream: https://github.com/containerd/containerd/issues/10027
marks: [upstream, pulls]
lab: {distro: kubeadm, addons: registry}
variants:
  bad: {}
  good: {lab: {runtime: ["2.1", ">=2.1"]}}
reproduces:
  runtime: "<1.7.32"
  checks: [pulled]
  shows: {journal: invalid .host. tree, unit: runtime}
steps:
  - fault: write-file
    file: /etc/containerd/certs.d/registry.lab/hosts.toml
    content: server = "http://127.0.0.1:5000"
  - pod: {name: web, wait: false, container: {image: "registry.lab/small:1"}}
  - {check: pulled, eventually: {ready: web}, within: 40s}
