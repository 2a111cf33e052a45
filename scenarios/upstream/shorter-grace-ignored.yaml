kubefault: 1
summary: Deleting a Terminating pod again, with a shorter grace period, stops it that much sooner.
upstream: https://github.com/kubernetes/kubernetes/issues/83916
marks: [upstream, eviction]
lab: {distro: kubeadm}
reproduces:
  checks: [stopped]
  # The API has the shorter period, and the runtime has been told only of the longer one.
  shows:
    all:
      - {object: slow, field: metadata.deletionGracePeriodSeconds, is: 2}
      - {journal: StopContainer .* with timeout 600, unit: runtime}
      - {not: {journal: "StopContainer .* with timeout 2 ", unit: runtime}}
steps:
  - pod: {name: slow, spec: {terminationGracePeriodSeconds: 600}}
  - {fault: evict, pod: slow}
  - {wait: {event: Killing, object: pod/slow}, control: false}
  - kubectl: delete pod slow --grace-period=2 --wait=false
  - {check: stopped, eventually: {copies: slow, is: 0}, within: 25s}
