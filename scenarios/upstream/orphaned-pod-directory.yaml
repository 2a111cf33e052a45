kubefault: 1
summary: The directory of a pod that is long gone is removed, with the file that CSI left in it.
upstream: https://github.com/kubernetes/kubernetes/issues/105536
marks: [upstream, staged]
lab: {distro: kubeadm}
# The leftover is staged: this shows what the kubelet does with it, not the crash that leaves it.
reproduces:
  checks: [removed]
  shows: {journal: "orphaned pod.*not a directory", unit: kubelet, at_least: 3}
steps:
  - shell: |
      cd "$KUBELET_ROOT"
      mkdir -p staged/volumes/kubernetes.io~csi/pv
      echo {} >staged/volumes/kubernetes.io~csi/pv/vol_data.json
      mv staged pods/00000000-0000-0000-0000-000000105536
  - check: removed
    eventually: {shell: test ! -e "$KUBELET_ROOT/pods/00000000-0000-0000-0000-000000105536"}
    within: 15s
