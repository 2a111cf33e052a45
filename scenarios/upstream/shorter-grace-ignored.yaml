kubefault: 1
summary: Deleting a Terminating pod again, with a shorter grace period, stops it that much sooner.
upstream: https://github.com/kubernetes/kubernetes/issues/83916
marks: [upstream, eviction]
lab: {distro: kubeadm}
reproduces:
  checks: [stopped]
  shows:
    all:
      - {object: slow, field: metadata.deletionGracePeriodSeconds, is: 600}
      - {event: Killing, object: pod/slow}
steps:
  - pod: {name: slow, spec: {terminationGracePeriodSeconds: 600}}
  - {fault: evict, pod: slow}
  - {wait: {event: Killing, object: pod/slow}, control: false}
  - kubectl: delete pod slow --grace-period=2 --wait=false
  - {check: stopped, eventually: {copies: slow, is: 0}, within: 25s}
