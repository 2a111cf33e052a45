# Must be violated on every lab. It is declared as a known bug, so one control is enough.
kubefault: 1
summary: A pod keeps its processes, even when one of them is killed.
reproduces: {checks: [same-containers]}
steps:
  - pod: {name: web, node: node1}
  - fault: kill-process
    process: container
    pod: web
  - check: same-containers
    always: {same_containers: web}
    for: 3s
