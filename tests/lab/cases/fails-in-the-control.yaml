kubefault: 1
summary: A check that fails without the fault is not blamed on it, even if it is declared.
lab: {distro: [labsnap, kubeadm]}
reproduces: {checks: [two-nodes]}
steps:
  - fault: shell
    run: sysctl -w vm.swappiness=7
    landed: grep -qx 7 /proc/sys/vm/swappiness
    undo: sysctl -w vm.swappiness=60
  - check: two-nodes
    eventually: {object: node/node1, count: 2}
    within: 2s
