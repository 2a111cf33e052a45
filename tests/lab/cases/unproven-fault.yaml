kubefault: 1
summary: A check that would hold does not pass if the fault did nothing.
lab: {distro: [labsnap, kubeadm]}
steps:
  - fault: shell
    run: echo pretending
    landed: "! systemctl is-active --quiet ssh"
  - check: node-is-up
    always: {shell: uptime}
    for: 2s
