kubefault: 1
summary: A pod that asks for no CPU pinning keeps running when the cpuset controller goes.
upstream: https://github.com/kubernetes/kubernetes/issues/131567
marks: [cgroup]
lab: {distro: [kubeadm, labsnap]}
variants:
  # The pod's own cgroup loses cpuset, and the kubelet takes that for a cgroup that does not exist.
  qos-class:
    with: {level: besteffort}
    reproduces:
      checks: [undisturbed]
      shows:
        all:
          - {event: Stopping container, object: pod/web}
          - {shell: 'grep -Lw cpuset "$PODS_CGROUP"/*besteffort*/*pod*/cgroup.controllers | grep .'}
  # Only the containers' cgroups lose it, and the kubelet does not look at those.
  containers-only:
    with: {level: pod}
steps:
  - pod:
      name: web
      spec:
        volumes:
          - name: about
            downwardAPI:
              items: [{path: annotations, fieldRef: {fieldPath: metadata.annotations}}]
      container:
        volumeMounts: [{name: about, mountPath: /about}]
  - fault: remove-controller
    controller: cpuset
    level: <<level>>
    pod: web
    mode: held
  - kubectl: annotate pod web look=now
  - name: the kubelet has synced the pod, or is stopping it
    wait:
      any:
        - {shell: 'grep -q look "$KUBELET_ROOT"/pods/*/volumes/*downward-api/about/annotations'}
        - {event: Stopping container, object: pod/web}
  - check: undisturbed
    always: {same_containers: web}
    for: 10s
  - undo: all
  - check: recovers
    eventually:
      all:
        - {copies: web, is: 1}
        - {object: pod/web, field: "status.containerStatuses[0].ready", is: true}
    stable_for: 5s
    within: 2m
