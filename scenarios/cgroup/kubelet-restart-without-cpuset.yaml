kubefault: 1
summary: A kubelet that starts while cpuset is missing comes up, and leaves running pods alone.
upstream: https://github.com/kubernetes/kubernetes/issues/122955
marks: [cgroup]
lab: {distro: kubeadm}
reproduces:
  checks: [kubelet-works]
  shows: {journal: Failed to start ContainerManager.*kubepods, unit: kubelet}
steps:
  - pod: {name: web}
  # Stopped first: a running kubelet would kill whichever pod it happened to sync in between.
  - name: stopped-kubelet
    fault: shell
    setup: true
    run: systemctl stop "$KUBELET_UNIT"
    landed: '! systemctl is-active "$KUBELET_UNIT"'
    undo: systemctl start "$KUBELET_UNIT"
  - fault: remove-controller
    controller: cpuset
    level: root
    mode: held
  - undo: stopped-kubelet
  - pod: {name: latecomer, wait: false}
  - check: kubelet-works
    eventually: &started {object: pod/latecomer, field: status.phase, is: Running}
    within: 60s
  - check: undisturbed
    always: {same_containers: web}
    for: 1s
  - undo: all
  - check: recovers
    eventually: {all: [*started, {copies: web, is: 1}]}
    within: 4m
