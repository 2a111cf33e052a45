kubefault: 1
summary: While the snap is refreshed on one node after another, each pod runs once.
upstream: https://github.com/canonical/microk8s/issues/4691
marks: [cluster]
lab: {distro: labsnap, nodes: 3}
variants:
  revision:
    lab: {shim_path: revision}
    reproduces:
      - &twice
        runtime: <2.0
        checks: [one-writer-a-node, no-leftovers]
        shows:
          all:
            - {journal: &forgotten invalid custom binary path, unit: runtime, node: node1}
            - {journal: *forgotten, unit: runtime, node: node2}
            - {journal: *forgotten, unit: runtime, node: node3}
            - {copies: &writers {selector: app=writer}, is: 6}
      # Only the sandboxes are forgotten, and stay for good. The kubelets start the pods anew.
      - runtime: ">=2.0"
        checks: [no-leftovers]
        shows:
          all:
            - {journal: &sandbox failed to load shim .*invalid custom binary path, unit: runtime, node: node1}
            - {journal: *sandbox, unit: runtime, node: node2}
            - {journal: *sandbox, unit: runtime, node: node3}
            - {event: SandboxChanged, object: *writers}
  current:
    lab: {shim_path: current}
  # Skipped on labsnap. MicroK8s has the fix from 1.28: that is read from its source, and not observed.
  shipped:
    lab: {shim_path: shipped}
    reproduces: {<<: *twice, kubernetes: <1.28}
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: writer}
      spec:
        selector: {matchLabels: {app: writer}}
        template:
          metadata: {labels: {app: writer}}
          spec:
            containers:
              - {name: main, image: "busybox:stable", command: [sleep, "86400"]}
  - wait: {object: daemonset/writer, field: status.numberReady, is: 3}
    within: 3m

  # Two rounds remove the revision that the pods started on; the restart makes containerd notice.
  - {fault: snap-refresh, node: node3}
  - {fault: snap-refresh, node: node2}
  - {fault: snap-refresh, node: node1}
  - {fault: snap-refresh, node: node3}
  - {fault: snap-refresh, node: node2}
  - {fault: snap-refresh, node: node1}
  - {fault: restart-service, unit: runtime, node: node3}
  - {fault: restart-service, unit: runtime, node: node2}
  - {fault: restart-service, unit: runtime, node: node1}

  # Each kubelet is back once it has started a pod.
  - {pod: {name: after-1, node: node1}, within: 5m}
  - {pod: {name: after-2, node: node2}, within: 5m}
  - {pod: {name: after-3, node: node3}, within: 5m}

  - check: one-writer-a-node
    always: {copies: *writers, at_most: 3}
    for: 10s
  - check: no-leftovers
    eventually: {leftovers: none}
    within: 30s
