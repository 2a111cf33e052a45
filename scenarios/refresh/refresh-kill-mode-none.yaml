kubefault: 1
summary: A snap refresh with KillMode=none brings the runtime back, and leaves pods running.
marks: [killmode]
lab: {distro: labsnap, shim_path: revision}
# The old containerd is never stopped and keeps its database locked, so the new one never starts.
reproduces:
  checks: [runtime-returns]
  shows: {journal: waiting for response from boltdb open, unit: runtime}
steps:
  - pod: {name: web}
  - fault: snap-refresh
    kill_mode: none
    wait: false
  - check: runtime-returns
    eventually: {shell: systemctl is-active "$RUNTIME_UNIT" || exit 1}
    within: 45s
  - check: undisturbed
    always: {same_containers: web}
    for: 1s
