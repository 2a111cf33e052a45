# Must hold on every lab. It does not if a restore looks like a reboot to the distro, which then
# throws the runtime's state away at its next start.
kubefault: 1
summary: Restarting the container runtime leaves a pod running, with nothing left behind.
steps:
  - pod: {name: web, node: node1}
  - fault: restart-service
    unit: runtime
  # Until then the kubelet has not seen what the runtime remembers, and cannot have acted on it.
  - name: the kubelet is back, and has started a pod
    pod: {name: latecomer, node: node1}
    within: 4m
  - check: same-containers
    always: {same_containers: web}
    for: 5s
  - check: no-leftovers
    eventually: {leftovers: none}
    within: 60s
