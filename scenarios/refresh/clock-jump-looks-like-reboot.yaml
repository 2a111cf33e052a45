kubefault: 1
summary: A restart of the runtime after the clock has jumped forward leaves pods running, once.
marks: [clock]
lab: {distro: labsnap}
# The jump moves the kernel's time of boot past containerd's last start. The snap's wrapper takes
# that for a reboot, and deletes containerd's state from under the shims.
reproduces:
  - runtime: <2.0
    checks: [one-copy, same-processes]
    shows:
      all:
        - {journal: failed to clean up after shim disconnected, unit: runtime}
        - {copies: web, is: 2}
  # containerd 2 does kill what it has forgotten, so the pod is started anew.
  - runtime: ">=2.0"
    checks: [same-processes]
    shows:
      all:
        - {journal: failed to load shim .*failed to read bootstrap.json, unit: runtime}
        - {event: SandboxChanged, object: pod/web}
steps:
  - pod: {name: web}
  - {fault: step-clock, by: 1h}
  - {fault: restart-service, unit: runtime, setup: true}
  - name: the kubelet is back, and has started a pod
    pod: {name: latecomer}
    within: 2m
  - check: one-copy
    always: {copies: web, at_most: 1}
    for: 15s
  - check: same-processes
    always: {same_containers: web}
    for: 1s
