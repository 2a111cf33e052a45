# What `kubefault explore` composes. Pods are called explored-*, so that a user's own do not clash.

# `runs` names the pods of a workload that should be running at the end.
workloads:
  writer:
    runs: explored-writer
    steps:
      - pod: {name: explored-writer, node: node1, run: "while :; do echo $$ >>/data/log; sleep 2; done"}
  host-port:
    runs: explored-server
    steps:
      - pod:
          name: explored-server
          run: exec httpd -f -p 80
          container: {ports: [{containerPort: 80, hostPort: 18080}]}
  init-containers:
    runs: explored-prepared
    steps:
      - pod:
          name: explored-prepared
          spec:
            initContainers: &two-init-containers
              - {name: first, image: &image "docker.io/library/busybox:stable", command: ["true"]}
              - {name: second, image: *image, command: ["true"]}
  daemon-set:
    runs: &agent {selector: app=explored-agent}
    steps:
      - apply:
          apiVersion: apps/v1
          kind: DaemonSet
          metadata: {name: explored-agent}
          spec:
            selector: {matchLabels: {app: explored-agent}}
            template:
              metadata: {labels: {app: explored-agent}}
              spec:
                nodeSelector: {kubernetes.io/hostname: node1}
                terminationGracePeriodSeconds: 2
                containers: [{name: main, image: *image, command: [sleep, "86400"]}]
      - wait: {object: *agent, field: status.phase, is: Running}
  finished-job:
    steps:
      - apply:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: explored-job}
          spec:
            template:
              metadata: {labels: {app: explored-job}}
              spec:
                restartPolicy: Never
                containers: [{name: main, image: *image, command: ["true"]}]
      - wait: &finished {object: {selector: app=explored-job}, field: status.phase, is: Succeeded}
    checks:
      - {check: finished-stays-finished, always: *finished, for: 1s, gaps: allow}

# Each brings a pod of its own to a function, at which a trap strikes. `ahead` comes before the trap
# is set. The endings are unambiguous in kubelets 1.30 to 1.34, and in containerd 1.6, 1.7 and 2.1.
moments:
  starting:
    when: {process: kubelet, enters: (*kubeGenericRuntimeManager).startContainer}
    runs: explored-starting
    steps:
      - {pod: {name: explored-starting, node: node1, wait: false}, within: 4m}
  initialising:
    # The first init container has ended, and the second is created but not started.
    when: {process: kubelet, enters: (*remoteRuntimeService).StartContainer, hit: 2}
    runs: explored-initialising
    steps:
      - within: 4m
        pod:
          name: explored-initialising
          node: node1
          wait: false
          spec: {initContainers: *two-init-containers}
  being-deleted:
    when: {process: kubelet, enters: (*remoteRuntimeService).StopPodSandbox}
    ahead:
      - {pod: {name: explored-leaving, node: node1}, within: 4m}
    steps:
      - kubectl: delete pod explored-leaving --wait=false
  getting-its-sandbox:
    needs: containerd
    when: {process: runtime, enters: (*task).Start}
    runs: explored-sandboxed
    steps:
      - {pod: {name: explored-sandboxed, node: node1, wait: false}, within: 4m}
  losing-its-network:
    needs: containerd
    when: {process: runtime, enters: (*libcni).Remove}
    ahead:
      - {pod: {name: explored-unplugged, node: node1}, within: 4m}
    steps:
      - kubectl: delete pod explored-unplugged --wait=false

# A fault that lasts is undone after a while. `after` is what it needs to be able to land.
moves:
  - fault: {fault: snap-refresh}
    needs: snap
  - fault: {fault: restart-service, unit: kubelet}
  - fault: {fault: restart-service, unit: runtime}
  - fault: {fault: stop-service, unit: kubelet}
  - fault: {fault: stop-service, unit: runtime}
  - fault: {fault: kill-process, process: kubelet}
    after: &kubelet-runs {shell: pgrep -x 'kubelet|kubelite'}
  - fault: {fault: freeze-process, process: kubelet}
    after: *kubelet-runs
  - fault: {fault: kill-process, process: runtime}
    after: &runtime-runs {shell: pgrep -x "$RUNTIME_PROCESS"}
  - fault: {fault: freeze-process, process: runtime}
    after: *runtime-runs
  - fault: {fault: kill-process, process: container, pod: explored-writer}
    after: &writer-runs
      all:
        - {copies: explored-writer, at_least: 1}
        # Only then does the runtime answer the CRI.
        - shell: systemctl is-active "$RUNTIME_UNIT" || exit 1
        # A writer whose shim was killed is about to end.
        - shell: pgrep --parent "$(pgrep -d, -x "${RUNTIME_SHIM:0:15}")" -f '[/]data/log' || exit 1
  - fault: {fault: kill-process, process: shim, pod: explored-writer}
    after: *writer-runs
  - fault: {fault: stop-sandbox, pod: explored-writer}
    after: *writer-runs
  - fault: {fault: remove-controller, level: besteffort}
