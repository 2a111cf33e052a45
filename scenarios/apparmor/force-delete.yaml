kubefault: 1
summary: When a pod is gone from the API, its process is gone from the node.
marks: [apparmor]
lab: {distro: [kubeadm, labsnap]}
variants:
  all-signals:
    with: {signals: []}
    reproduces:
      checks: [process-ends]
      shows:
        all:
          - {gone: pod/web}
          - {copies: web, is: 1}
          # In runc's words, or in crun's.
          - {journal: "unable to signal init: permission denied|send signal to pidfd: Permission denied", unit: kubelet}
  # SIGKILL still arrives, so the grace period ends as usual.
  sigterm-only:
    with: {signals: [term]}
steps:
  - pod: {name: web}
  - fault: deny-signals
    pod: web
    peer: runtime
    signals: <<signals>>
  - kubectl: delete pod web --force --grace-period=0
  - check: process-ends
    eventually: {all: [{gone: pod/web}, {copies: web, is: 0}]}
    within: 20s
