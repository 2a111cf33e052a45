kubefault: 1
summary: A pod that asks for AppArmor on a node without it is rejected, not left waiting for ever.
upstream: https://github.com/kubernetes/kubernetes/issues/125393
marks: [upstream]
lab: {distro: kubeadm, kernel_args: apparmor=0}
variants:
  bad: {lab: {kubernetes: 1.30.3}}
  good: {lab: {kubernetes: [1.31.4, ">=1.31"]}}
reproduces:
  kubernetes: 1.29..1.30
  checks: [rejected]
  shows: {object: pod/web, field: "status.containerStatuses[0].state.waiting.reason", is: Blocked}
steps:
  - name: the kernel runs without AppArmor
    shell: test "$(cat /sys/module/apparmor/parameters/enabled)" = N
  - pod:
      name: web
      wait: false
      container:
        securityContext:
          appArmorProfile: {type: RuntimeDefault}
  - wait: {object: pod/web, field: status.reason, is: AppArmor}
  - check: rejected
    eventually: {object: pod/web, field: status.phase, is: Failed}
    within: 15s
