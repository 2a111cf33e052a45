kubefault: 1
summary: After containerd has restarted on a full disk, each pod still runs once.
upstream: https://github.com/containerd/containerd/issues/7247
marks: [upstream]
lab: {distro: kubeadm}
reproduces:
  checks: [one-copy]
  shows:
    all:
      - {journal: "Failed to load container.*no space left on device", unit: runtime}
      - {copies: web, is: 2}
steps:
  - name: the containers' records get a file system of their own, to spare etcd
    shell: |
      state=/var/lib/containerd/io.containerd.grpc.v1.cri/containers
      mount -t tmpfs -o size=8m small /mnt
      cp -a $state/. /mnt
      mount --bind /mnt $state
  - pod: {name: web}
  - fault: fill-disk
    folder: /var/lib/containerd/io.containerd.grpc.v1.cri/containers
  - fault: restart-service
    unit: runtime
    setup: true
  - undo: fill-disk
  - check: one-copy
    always: {copies: web, is: 1}
    for: 45s
