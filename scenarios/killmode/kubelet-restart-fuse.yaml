kubefault: 1
summary: A restart of the kubelet leaves a pod's FUSE volumes working, and no process behind.
upstream: https://github.com/kubernetes/kubernetes/pull/23491
marks: [killmode]
lab: {distro: [kubeadm, labsnap]}
variants:
  process:
    with: {mode: process}
  control-group:
    with: {mode: control-group}
    reproduces: &dead-mount
      checks: [child-volume-works, remount-repairs]
      shows:
        all:
          - shell: &read cd /proc/$(pgrep -xf 'sleep 7001')/root && grep . child/file scoped/file 2>&1 || true
            matches: "child/file: Transport endpoint is not connected"
          - {object: pod/reader, field: "status.containerStatuses[0].ready", is: true}
          - {object: pod/reader, field: "status.containerStatuses[0].restartCount", is: 0}
  mixed:
    with: {mode: mixed}
    reproduces: *dead-mount
  none:
    with: {mode: none}
    lab: {distro: kubeadm}
    # Nothing is signalled, so what stays is the old kubelet itself.
    reproduces:
      checks: [nothing-stays]
      shows:
        shell: &strays |
          main=$(systemctl show --value -p MainPID "$KUBELET_UNIT")
          members=$(paste -sd, "/sys/fs/cgroup/system.slice/$KUBELET_UNIT/cgroup.procs") || exit 2
          ps -o ppid=,pid=,comm= -p "$members" | awk -v main="$main" '$1 == 1 && $2 != main && $3 != "bindfs" {print $3}'
        matches: kubelet
steps:
  - file:
      from: bindfs-driver.sh
      to: /usr/libexec/kubernetes/kubelet-plugins/volume/exec/kubefault~bindfs/bindfs
      executable: true
  # One volume's daemon is a child of the kubelet; the other's has a systemd scope of its own.
  - pod:
      name: reader
      run: exec sleep 7001
      container:
        volumeMounts: [{name: child, mountPath: /child}, {name: scoped, mountPath: /scoped}]
      spec:
        volumes:
          - {name: child, flexVolume: {driver: kubefault/bindfs}}
          - {name: scoped, flexVolume: {driver: kubefault/bindfs, options: {daemon: scope}}}
  # For good, not for one restart: a new kubelet that fails is stopped under this KillMode too.
  - shell: |
      mkdir -p "/etc/systemd/system/$KUBELET_UNIT.d"
      printf '[Service]\nKillMode=%s\n' <<mode>> > "/etc/systemd/system/$KUBELET_UNIT.d/kill-mode.conf"
      systemctl daemon-reload
  - fault: restart-service
    unit: kubelet
    kill_mode: <<mode>>
  - wait: {journal: '"Started kubelet"', unit: kubelet}
    control: false
  - check: child-volume-works
    always: {shell: *read, matches: "child/file:hello"}
    for: 5s
  - check: scoped-volume-works
    always: {shell: *read, matches: "scoped/file:hello"}
    for: 1s
  - check: nothing-stays
    eventually: {shell: *strays, is: ""}
    within: 5s
  # On SIGTERM the daemon unmounts, and the new kubelet mounts again. SIGKILL leaves a dead mount.
  - wait: {shell: grep -q kubefault~bindfs/child /proc/mounts}
  - name: mount the volume again, if it is broken on the node
    shell: |
      volume=$(grep -om1 "$KUBELET_ROOT/pods/[^ ]*/kubefault~bindfs/child" /proc/mounts)
      ls "$volume" || { umount --lazy "$volume" && bindfs /srv/volume "$volume"; }
      grep hello "$volume/file"
  - check: remount-repairs
    eventually: {shell: *read, matches: "child/file:hello"}
    within: 3s
