kubefault: 1
summary: A kubelet that starts while cpuset is missing leaves running pods alone.
upstream: https://github.com/kubernetes/kubernetes/issues/131567
marks: [cgroup]
lab: {distro: [kubeadm, labsnap]}
# A new kubelet syncs every pod at once, so nothing has to make it look.
reproduces:
  checks: [undisturbed]
  shows:
    all:
      - {event: Stopping container, object: pod/web}
      - {shell: 'grep -Lw cpuset "$PODS_CGROUP"/*besteffort*/*pod*/cgroup.controllers | grep .'}
steps:
  - pod: {name: web}
  # Stopped first, so that whatever happens is the new kubelet's doing.
  - name: stopped-kubelet
    fault: shell
    setup: true
    run: systemctl stop "$KUBELET_UNIT"
    landed: '! systemctl is-active "$KUBELET_UNIT"'
    undo: systemctl start "$KUBELET_UNIT"
  - fault: remove-controller
    controller: cpuset
    level: besteffort
    mode: held
  - undo: stopped-kubelet
  - wait: {journal: Finished populating initial desired state of world, unit: kubelet}
  - check: undisturbed
    always: {same_containers: web}
    for: 15s
  - undo: all
  - check: recovers
    eventually: {copies: web, is: 1}
    stable_for: 5s
    within: 2m
