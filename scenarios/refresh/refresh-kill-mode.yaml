kubefault: 1
summary: One snap refresh leaves pods running, once, with nothing left behind.
upstream: https://github.com/canonical/microk8s/issues/4691
lab: {distro: labsnap, shim_path: revision}
variants:
  process:
    with: {mode: process}
    marks: [killmode]
  control-group:
    with: {mode: control-group}
    marks: [refresh]
    # The shims die with the unit, and the next containerd removes their containers. So pods are
    # restarted, but not duplicated.
    reproduces: &restarted
      - runtime: <2.0
        checks: [undisturbed]
        shows: &shims-died
          all:
            - {journal: cleaning up after shim disconnected, unit: runtime}
            - {event: SandboxChanged, object: pod/web}
      # containerd 2 unmounts a sandbox's shm when it stops it, but not if it was dead by then.
      - runtime: ">=2.0"
        checks: [undisturbed, no-leftovers]
        shows:
          all:
            - *shims-died
            - {shell: "grep -c '/sandboxes/.*/shm ' /proc/mounts", at_least: 3}
  mixed:
    with: {mode: mixed}
    marks: [killmode]
    reproduces: *restarted
steps:
  - pod: {name: web}
  - fault: snap-refresh
    kill_mode: <<mode>>
  - name: the kubelet is back, and has started a pod
    pod: {name: latecomer}
    within: 4m
  - check: running-again
    eventually: {copies: web, is: 1}
    within: 60s
  - check: undisturbed
    always: {same_containers: web}
    for: 5s
  - check: never-twice
    always: {copies: web, at_most: 1}
    for: 1s
  - check: no-leftovers
    eventually: {leftovers: none}
    within: 60s
