kubefault: 1
summary: The static pods of the control plane keep running when the cpuset controller goes.
upstream: https://github.com/kubernetes/kubernetes/issues/131567
marks: [cgroup]
lab:
  distro: kubeadm
  # A change to a mirror pod does not make the kubelet look; only its periodic sync does.
  kubelet_config: {syncFrequency: 10s}
reproduces:
  checks: [api-server-undisturbed]
  shows:
    all:
      - {journal: StopContainer for, unit: runtime}
      - {shell: 'grep -Lw cpuset "$PODS_CGROUP"/*burstable*/*pod*/cgroup.controllers | grep .'}
      - {copies: &api-server {name: kube-apiserver-node1, namespace: kube-system}, is: 0}
steps:
  - fault: remove-controller
    controller: cpuset
    level: burstable
    mode: held
  - check: api-server-undisturbed
    always: {same_containers: *api-server}
    for: 55s
  - undo: all
  - check: recovers
    eventually: {shell: "curl -ksf --max-time 10 https://127.0.0.1:6443/readyz || exit 1"}
    within: 5m
