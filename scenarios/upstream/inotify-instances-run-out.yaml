kubefault: 1
summary: A kubelet that starts when inotify instances have run out still runs pods.
upstream: https://github.com/kubernetes/kubernetes/issues/58081
marks: [upstream]
lab: {distro: kubeadm}
reproduces:
  checks: [runs-pods]
  shows: {journal: "Failed to start cAdvisor.*inotify_init: too many open files", unit: kubelet}
steps:
  - fault: set-sysctl
    key: fs.inotify.max_user_instances
    value: 1
  - fault: restart-service
    unit: kubelet
    setup: true
  - pod: {name: latecomer, wait: false}
  - check: runs-pods
    eventually: &running {object: pod/latecomer, field: status.phase, is: Running}
    within: 50s
  - undo: all
  - check: recovers
    eventually: *running
    within: 2m
