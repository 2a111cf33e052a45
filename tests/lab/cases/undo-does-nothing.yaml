kubefault: 1
summary: An undo is verified, not believed.
lab: {distro: [labsnap, kubeadm]}
steps:
  - fault: shell
    run: sysctl -w vm.swappiness=7
    landed: grep -qx 7 /proc/sys/vm/swappiness
    undo: echo undone
  - check: node-is-up
    always: {shell: uptime}
    for: 2s
