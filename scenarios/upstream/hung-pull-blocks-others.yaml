kubefault: 1
summary: A pull that hangs does not hold up that of another image.
upstream: https://github.com/containerd/containerd/issues/5901
marks: [upstream, pulls]
lab: {distro: kubeadm, addons: registry}
reproduces:
  checks: [pulled]
  shows:
    all:
      - {event: Pulling, object: pod/second}
      - {not: {event: Pulled, object: pod/first}}
steps:
  - {fault: disturb-registry, mode: stall}
  - pod: {name: first, wait: false, container: {image: "registry.lab/large:1"}}
  - wait: {event: Pulling, object: pod/first}
  - pod: {name: second, wait: false, container: {image: "registry.lab/small:1"}}
  - {check: pulled, eventually: {ready: second}, within: 45s}
