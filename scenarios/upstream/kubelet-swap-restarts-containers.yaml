kubefault: 1
summary: Replacing the kubelet of 1.30 with that of 1.31 leaves containers running.
upstream: https://github.com/kubernetes/kubernetes/issues/129659
marks: [upstream]
# Upstream asks for a drain, and for the API server to be upgraded first. Neither is done here.
lab: {distro: kubeadm, kubernetes: 1.30.3, kubelet_flags: --v=2}
reproduces:
  checks: [undisturbed]
  # Not the event of those words, because the API server's container is restarted too.
  shows: {journal: "Container main definition changed, will be restarted", unit: kubelet}
steps:
  # The new kubelet replaces the API server too, and leaves a pod alone until it can get its token.
  - pod: {name: web, spec: {automountServiceAccountToken: false}}
  - fault: swap-binary
    component: kubelet
    version: 1.31.4
  - check: undisturbed
    always: {same_containers: web}
    for: 30s
