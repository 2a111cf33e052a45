kubefault: 1
summary: Allowing the profile to receive the kubelet's signals ends the kill loop.
marks: [apparmor]
lab: {distro: [labsnap, kubeadm]}
steps:
  - pod: {name: web}
  - fault: deny-signals
    pod: web
    target: stray
    profile: libvirtd
    peer: kubelet
    rule: omit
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
    within: 60s
  - check: loop-ends
    never: {journal: *loop}
    since: step
    for: 6s
