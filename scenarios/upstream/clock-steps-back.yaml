kubefault: 1
summary: A pod that started while the clock was ahead gets a new sandbox when it needs one.
upstream: https://github.com/kubernetes/kubernetes/pull/130551
marks: [upstream]
lab: {distro: kubeadm}
# The kubelet takes the sandbox with the latest date for the newest, and so reuses a number.
reproduces:
  kubernetes: <1.35
  checks: [settles]
  shows: {event: failed to reserve sandbox name, object: pod/web}
steps:
  # Forward first, so that the clock never leaves the time in which the certificates are valid.
  - fault: step-clock
    by: 1h
  - pod: {name: web}
  - undo: step-clock
  - fault: stop-sandbox
    pod: web
    setup: true
  - check: settles
    eventually: {copies: web, is: 1}
    stable_for: 15s
    within: 50s
