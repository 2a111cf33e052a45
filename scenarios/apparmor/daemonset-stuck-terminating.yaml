kubefault: 1
summary: A DaemonSet's deleted pod stops and is replaced, even if its profile refuses signals.
marks: [apparmor]
lab: {distro: [kubeadm, labsnap]}
reproduces:
  checks: [replaced]
  shows:
    all:
      # In runc's words, or in crun's.
      - event: "unable to signal init: permission denied|send signal to pidfd: Permission denied"
        object: &agent {selector: app=agent}
      - {object: *agent, count: 1}
      - {object: *agent, field: metadata.deletionTimestamp}
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent}
      spec:
        selector: {matchLabels: {app: agent}}
        template:
          metadata: {labels: {app: agent}}
          spec:
            terminationGracePeriodSeconds: 2
            containers: [{name: main, image: "busybox:stable", command: [sleep, "86400"]}]
  - wait: &running {object: *agent, field: status.phase, is: Running}
  - fault: deny-signals
    pod: *agent
    peer: runtime
  - kubectl: delete pod -l app=agent --wait=false
  - wait: {event: Stopping container, object: *agent}
  - check: replaced
    eventually: &replaced
      all:
        - *running
        - {object: *agent, field: metadata.deletionTimestamp, count: 0}
    within: 30s
  - undo: all
  - check: replaced-after-undo
    eventually: *replaced
    within: 2m
