kubefault: 1
summary: After a known bug has shown itself, something takes longer than its check allows.
lab: {distro: [labsnap, kubeadm]}
variants:
  late:
    with: {delay: 16}
    reproduces: {checks: [two-nodes]}
  declared:
    with: {delay: 16}
    reproduces: {checks: [two-nodes, arrives]}
  far-too-late:
    with: {delay: 600}
    reproduces: {checks: [two-nodes]}
steps:
  - {check: two-nodes, eventually: {object: node/node1, count: 2}, within: 2s}
  - shell: (sleep <<delay>>; touch /run/arrived) &>/dev/null &
  - {check: arrives, eventually: {shell: test -e /run/arrived}, within: 6s}
