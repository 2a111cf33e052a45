kubefault: 1
summary: A pod that is evicted for its use of disk is stopped at once, whatever its grace period.
upstream: https://github.com/kubernetes/kubernetes/issues/115819
marks: [upstream]
lab: {distro: kubeadm}
variants:
  bad: {lab: {kubernetes: 1.30.3}}
  good: {lab: {kubernetes: [1.32.3, ">=1.31"]}}
reproduces:
  kubernetes: 1.30
  checks: [stopped]
  shows: {event: ExceededGracePeriod, object: pod/hoarder}
steps:
  - pod:
      name: hoarder
      run: head -c 10000000 /dev/zero >/data/hoard; exec sleep 9999
      spec:
        terminationGracePeriodSeconds: 600
        volumes: [{name: data, emptyDir: {sizeLimit: 1Mi}}]
  - wait: {event: Usage of EmptyDir volume, object: pod/hoarder}
    since: start
    within: 4m
  - check: stopped
    eventually: {copies: hoarder, is: 0}
    within: 25s
