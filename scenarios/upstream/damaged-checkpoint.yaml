kubefault: 1
summary: A kubelet whose checkpoint of allocated resources is damaged still starts, and runs pods.
upstream: https://github.com/kubernetes/kubernetes/issues/135711
marks: [upstream]
lab: {distro: kubeadm, kubernetes: [1.34.3, ">=1.33"]}
# Upstream means the kubelet to stop here; the report is about how a crash leaves such a file.
reproduces:
  checks: [runs-pods]
  shows: {journal: "panic: could not restore state from checkpoint", unit: kubelet}
steps:
  # With no undo, because a kubelet that recovers would write the file anew.
  - fault: shell
    name: a stray quote at the end of the checkpoint
    run: printf '"' >>"$KUBELET_ROOT/allocated_pods_state"
    landed: grep '}"$' "$KUBELET_ROOT/allocated_pods_state"
  - fault: restart-service
    unit: kubelet
    setup: true
  - pod: {name: latecomer, wait: false}
  - check: runs-pods
    eventually: {object: pod/latecomer, field: status.phase, is: Running}
    within: 50s
