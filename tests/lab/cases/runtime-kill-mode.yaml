kubefault: 1
summary: A pod outlives a restart of containerd, unless its shim is killed along with it.
lab: {distro: [labsnap, kubeadm]}
variants:
  shims-spared: {with: {mode: process}}
  shims-killed:
    with: {mode: control-group}
    reproduces: {checks: [same-processes]}
steps:
  - pod: {name: sleeper}
  - {fault: restart-service, unit: runtime, kill_mode: <<mode>>}
  - {check: same-processes, always: {same_containers: sleeper}, for: 15s}
