kubefault: 1
summary: A node stays Ready while its kubelet restarts.
upstream: https://github.com/kubernetes/kubernetes/issues/124397
marks: [upstream]
lab: {distro: kubeadm}
variants:
  bad: {lab: {kubernetes: 1.30.3}}
  good: {lab: {kubernetes: [1.32.3, ">=1.31"]}}
reproduces:
  kubernetes: 1.30
  sometimes: true
  checks: [stays-ready]
  shows:
    object: node/node1
    field: status.conditions[?(@.type=="Ready")].message
    matches: container runtime status check may not have completed yet
steps:
  - fault: restart-service
    unit: kubelet
  - name: the kubelet is back, and has started a pod
    pod: {name: latecomer}
  - check: stays-ready
    always: {object: node/node1, field: 'status.conditions[?(@.type=="Ready")].status', is: "True"}
    for: 1s
