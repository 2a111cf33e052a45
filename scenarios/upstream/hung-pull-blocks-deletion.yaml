kubefault: 1
summary: A pod can be deleted while the pull of its image hangs.
upstream: https://github.com/kubernetes/kubernetes/issues/121435
marks: [upstream, pulls]
lab: {distro: kubeadm, addons: registry}
steps:
  - {fault: disturb-registry, mode: stall}
  - pod: {name: web, wait: false, container: {image: "registry.lab/large:1"}}
  - wait: {event: Pulling, object: pod/web}
  - {fault: delete-pod, pod: web, setup: true}
  - {check: deleted, eventually: {gone: web}, within: 45s}
reproduces:
  checks: [deleted]
  shows:
    all:
      - {object: web, field: metadata.deletionTimestamp}
      - {not: {event: Pulled, object: pod/web}}
