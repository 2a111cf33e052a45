kubefault: 1
summary: Restarts of the kubelet do not pile up its helpers. The helper here is one that we supply.
upstream: https://github.com/kubernetes/kubernetes/pull/23491
marks: [killmode]
lab: {distro: kubeadm}
variants:
  process:
    with: {mode: process}
    reproduces:
      checks: [one-helper]
      shows:
        all:
          - {shell: &helpers pgrep -cxf 'journalctl --follow --dmesg' || true, is: 3}
          - {journal: 'left-over process \d+ \(journalctl\)', unit: kubelet}
  control-group:
    with: {mode: control-group}
    marks: [smoke]
steps:
  - file:
      from: helper-driver.sh
      to: /usr/libexec/kubernetes/kubelet-plugins/volume/exec/kubefault~helper/helper
      executable: true
  - name: a pod with a volume makes the kubelet look at its drivers
    pod: {name: web}
  - &restart
    fault: restart-service
    unit: kubelet
    kill_mode: <<mode>>
  - wait: &helper-started
      shell: test -d /run/helper-of-$(systemctl show --value -p MainPID "$KUBELET_UNIT")
  - *restart
  - wait: *helper-started
  - check: one-helper
    eventually: {shell: *helpers, is: 1}
    stable_for: 2s
    within: 6s
