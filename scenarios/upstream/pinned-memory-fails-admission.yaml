kubefault: 1
summary: With pinned memory, a kubelet restart keeps a running pod that had an init container.
upstream: https://github.com/kubernetes/kubernetes/issues/123971
marks: [upstream, resources]
lab:
  distro: kubeadm
  kubelet_config:
    memoryManagerPolicy: Static
    topologyManagerPolicy: single-numa-node
    reservedMemory: [{numaNode: 0, limits: {memory: 100Mi}}]
reproduces:
  checks: [kept]
  shows: {event: AdmissionError|TopologyAffinityError, object: pod/big}
steps:
  - pod:
      name: big
      container: {resources: &size {limits: {cpu: 500m, memory: 1800Mi}}}
      spec: {initContainers: [{name: init, image: "busybox:stable", command: ["true"], resources: *size}]}
  - {fault: restart-service, unit: kubelet}
  - {check: kept, always: {same_containers: big}, for: 30s}
