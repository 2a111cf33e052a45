kubefault: 1
summary: A kubelet that starts while cpuset is missing comes up, and leaves running pods alone.
upstream: https://github.com/kubernetes/kubernetes/issues/122955
marks: [cgroup]
lab: {distro: [kubeadm, labsnap]}
steps:
  - pod: {name: web}
  - fault: remove-controller
    controller: cpuset
    level: root
    mode: held
  - fault: restart-service
    unit: kubelet
  - check: kubelet-starts
    never: {journal: Failed to start ContainerManager, unit: kubelet}
    for: 30s
  - check: undisturbed
    always: {same_containers: web}
    for: 1s
  - undo: all
  - name: the kubelet works again
    pod: {name: latecomer}
    within: 5m
  - check: recovers
    eventually: {copies: web, is: 1}
    within: 2m
