kubefault: 1
summary: Memory pressure cuts short the long grace period of a pod that is already being deleted.
upstream: https://github.com/kubernetes/kubernetes/issues/122297
marks: [upstream, eviction]
lab:
  distro: kubeadm
  kubelet_config: {evictionHard: {memory.available: 1000Mi}}
reproduces:
  checks: [stopped]
  shows: {event: ExceededGracePeriod, object: pod/slow}
steps:
  - pod: {name: slow, spec: {terminationGracePeriodSeconds: 900}}
  - {fault: delete-pod, pod: slow}
  - {fault: memory-pressure, leave: 500, setup: true}
  - wait: {event: Evicted, object: pod/slow}
  - {check: stopped, eventually: {copies: slow, is: 0}, within: 20s}
