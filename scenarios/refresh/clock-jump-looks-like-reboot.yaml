kubefault: 1
summary: A restart of the runtime after the clock has jumped forward leaves pods running, once.
marks: [clock]
lab: {distro: labsnap}
# The jump moves the kernel's time of boot past containerd's last start. The snap's wrapper takes
# that for a reboot, and deletes containerd's state from under the shims.
reproduces:
  checks: [one-copy]
  shows: {copies: web, is: 2}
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
