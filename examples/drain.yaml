kubefault: 1
summary: A drain of one of two nodes leaves nothing on it.
lab: {nodes: 2}
variants:
  sound: {with: {first: {wait: {ready: node/node2}}}}
  frozen-kubelet:
    with: {first: {fault: freeze-process, process: kubelet, node: node2}}
    reproduces: {checks: [nothing-left], shows: {copies: {selector: app=web}, is: 3}}
steps:
  - include: web.yaml
  - wait: {object: {selector: app=web}, field: spec.nodeName, is: node2, count: 1}
  - <<first>>
  - {fault: drain, node: node2, wait: false}
  - check: nothing-left
    eventually:
      all:
        - {object: {selector: app=web, count: 2}, field: spec.nodeName, is: node1}
        - {copies: {selector: app=web}, is: 2}
        - {leftovers: none}
    within: 1m
    control: {ready: deployment/web}
  - {check: served, always: {requests: shop, failed: 0}, for: 1s}
