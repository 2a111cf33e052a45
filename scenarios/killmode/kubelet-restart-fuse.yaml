kubefault: 1
summary: A restart of the kubelet leaves a pod's FUSE volume working, and no process behind.
upstream: https://github.com/kubernetes/kubernetes/pull/23491
marks: [killmode]
lab: {distro: [kubeadm, labsnap]}
variants:
  process:
    with: {mode: process, daemon: child}
  control-group:
    with: {mode: control-group, daemon: child}
    marks: [smoke]
    reproduces: &dead-mount
      checks: [volume-works, remount-repairs]
      shows:
        all:
          - shell: &read cat /proc/$(pgrep -xf 'sleep 7001')/root/mnt/greeting 2>&1 || true
            matches: Transport endpoint is not connected
          - {object: pod/reader, field: "status.containerStatuses[0].ready", is: true}
          - {object: pod/reader, field: "status.containerStatuses[0].restartCount", is: 0}
  mixed:
    with: {mode: mixed, daemon: child}
    reproduces: *dead-mount
  none:
    with: {mode: none, daemon: child}
    lab: {distro: kubeadm}
    # Nothing is signalled, so what stays is the old kubelet itself.
    reproduces: &old-kubelet
      checks: [nothing-stays]
      shows:
        shell: &strays |
          main=$(systemctl show --value -p MainPID "$KUBELET_UNIT")
          members=$(paste -sd, "/sys/fs/cgroup/system.slice/$KUBELET_UNIT/cgroup.procs") || exit 2
          ps -o ppid=,pid=,comm= -p "$members" | awk -v main="$main" '$1 == 1 && $2 != main && $3 != "bindfs" {print $3}'
        is: kubelet
  scope-process:
    with: {mode: process, daemon: scope}
  scope-control-group:
    with: {mode: control-group, daemon: scope}
  scope-mixed:
    with: {mode: mixed, daemon: scope}
  scope-none:
    with: {mode: none, daemon: scope}
    lab: {distro: kubeadm}
    reproduces: *old-kubelet
steps:
  - file:
      from: bindfs-driver.sh
      to: /usr/libexec/kubernetes/kubelet-plugins/volume/exec/kubefault~bindfs/bindfs
      executable: true
  - pod:
      name: reader
      run: exec sleep 7001
      container:
        volumeMounts: [{name: fuse, mountPath: /mnt}]
      spec:
        volumes:
          - name: fuse
            flexVolume: {driver: kubefault/bindfs, options: {daemon: <<daemon>>}}
  - fault: restart-service
    unit: kubelet
    kill_mode: <<mode>>
  - wait: {journal: Started kubelet, unit: kubelet}
    control: false
  - check: volume-works
    always: {shell: *read, is: hello}
    for: 5s
  - check: nothing-stays
    eventually: {shell: *strays, is: ""}
    within: 5s
  - name: mount the volume again, if it is broken on the node
    shell: |
      volume=$(grep -o "$KUBELET_ROOT/pods/[^ ]*/kubefault~bindfs/fuse" /proc/mounts)
      ls "$volume" || { umount --lazy "$volume" && bindfs /srv/volume "$volume"; }
      grep hello "$volume/greeting"
  - check: remount-repairs
    eventually: {shell: *read, is: hello}
    within: 5s
