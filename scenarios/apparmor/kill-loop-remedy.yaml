kubefault: 1
summary: Allowing the profile to receive the kubelet's signals ends the kill loop.
marks: [apparmor]
lab: {distro: [labsnap, kubeadm]}
variants:
  missing-rule:
    with: {rule: omit}
  # In AppArmor a deny outranks every allow.
  explicit-deny:
    with: {rule: deny}
    reproduces:
      checks: [cleaned-up, loop-ends]
      shows:
        journal: Failed to kill all the processes attached to cgroup.*permission denied
        at_least: 10
steps:
  - pod: {name: web}
  - fault: deny-signals
    pod: web
    target: stray
    profile: libvirtd
    peer: kubelet
    rule: <<rule>>
  - kubectl: delete pod web --wait=false
  - wait: {journal: &loop Failed to kill all the processes attached to cgroup, at_least: 2}
    control: false
  - name: allow signals from the kubelet's label
    control: false
    shell: |
      read -r peer _ < /proc/$(systemctl show --value -p MainPID "$KUBELET_UNIT")/attr/current
      echo "signal (receive) peer=$peer," > /etc/apparmor.d/local/libvirtd
      apparmor_parser --replace --skip-cache /etc/apparmor.d/libvirtd
  - check: cleaned-up
    eventually: {all: [{gone: pod/web}, {leftovers: none}]}
    within: 30s
  - check: loop-ends
    never: {journal: *loop}
    since: step
    for: 6s
