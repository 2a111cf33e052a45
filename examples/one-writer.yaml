kubefault: 1
summary: The database never has two writers.
lab: {addons: [storage]}
variants:
  deleted: {with: {grace: 20}}
  forced:
    with: {grace: 0}
    reproduces: {checks: [one-writer], shows: {copies: db-0, is: 2}}
steps:
  - apply: deploy/
  - wait: {ready: statefulset/db}
  - {fault: delete-pod, pod: db-0, grace_period: <<grace>>}
  - {check: one-writer, always: {copies: db-0, at_most: 1}, for: 35s}
  - {check: back, eventually: {ready: statefulset/db}, within: 1m}
