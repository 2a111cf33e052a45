kubefault: 1
summary: The static pods of the control plane keep running when the cpuset controller goes.
upstream: https://github.com/kubernetes/kubernetes/issues/131567
marks: [cgroup]
lab:
  distro: kubeadm
  # A change to a mirror pod does not make the kubelet look; only its periodic sync does.
  kubelet_config: {syncFrequency: 10s}
reproduces:
  checks: [undisturbed]
  shows:
    all:
      - {journal: StopContainer for, unit: runtime}
      - {shell: 'grep -Lw cpuset "$PODS_CGROUP"/*burstable*/*pod*/cgroup.controllers | grep .'}
      - {copies: &etcd {name: etcd-node1, namespace: kube-system}, is: 0}
steps:
  - fault: remove-controller
    controller: cpuset
    level: burstable
    mode: held
  - check: undisturbed
    always:
      all:
        - {same_containers: *etcd}
        - {same_containers: &api-server {name: kube-apiserver-node1, namespace: kube-system}}
    for: 45s
  - undo: all
  - check: runs-again
    eventually: {all: [{copies: *etcd, is: 1}, {copies: *api-server, is: 1}]}
    stable_for: 10s
    within: 5m
