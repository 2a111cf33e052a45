kubefault: 1
summary: The database never has two writers.
lab: {addons: [storage]}
variants:
  deleted: {with: {first: {wait: {copies: db-0, is: 1}}, grace: 20}}
  # The pod cannot be killed, and an impatient administrator forces it out of the API.
  forced:
    with: {first: {fault: deny-signals, pod: db-0}, grace: 0}
    reproduces: {checks: [one-writer], shows: {copies: db-0, is: 2}}
steps:
  - apply: deploy/
  - wait: {ready: statefulset/db}
  - <<first>>
  - {fault: delete-pod, pod: db-0, grace_period: <<grace>>}
  - {check: one-writer, always: {copies: db-0, at_most: 1}, for: 35s}
  - {check: back, eventually: {ready: statefulset/db}, within: 1m}
