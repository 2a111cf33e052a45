kubefault: 1
summary: However often the snap is refreshed, each pod runs once and nothing is left behind.
upstream: https://github.com/canonical/microk8s/issues/4691
marks: [refresh]
lab: {distro: labsnap}
variants:
  revision:
    lab: {shim_path: revision}
    marks: [smoke]
    reproduces:
      - &twice
        runtime: <2.0
        checks: [one-writer, same-processes, port-is-free, no-leftovers]
        shows:
          all:
            - {journal: invalid custom binary path, unit: runtime}
            - {copies: writer, is: 2}
      # Only a sandbox has the shim's path on record, so only that is forgotten. The kubelet stops
      # the containers and starts the pod anew, and the old sandbox stays for good.
      - runtime: ">=2.0"
        checks: [same-processes, no-leftovers]
        shows:
          all:
            - {journal: failed to load shim .*invalid custom binary path, unit: runtime}
            - {event: SandboxChanged, object: pod/writer}
            - {event: Stopping container, object: pod/writer}
  current:
    lab: {shim_path: current}
    marks: [smoke]
  # Skipped on labsnap. MicroK8s has the fix from 1.28: that is read from its source, and not observed.
  shipped:
    lab: {shim_path: shipped}
    reproduces: {<<: *twice, kubernetes: <1.28}
steps:
  - pod:
      name: writer
      run: me=$RANDOM; while :; do echo $me >> /data/log; sleep 2; done
      wait: false
  - pod:
      name: server
      run: exec httpd -f -p 8080
      spec: {hostNetwork: true}
  - wait: {object: pod/writer, field: status.phase, is: Running}

  # snapd keeps two revisions, so the second refresh removes the one that the pods started on.
  # It does so after containerd is back, and containerd notices only at its next start.
  - fault: snap-refresh
    kill_mode: process
  - fault: snap-refresh
    kill_mode: process
  - fault: restart-service
    unit: runtime
  - name: the kubelet is back, and has started a pod
    pod: {name: latecomer}
    within: 4m

  - check: one-writer
    always: {copies: writer, at_most: 1}
    for: 10s
  - check: same-processes
    always:
      all: [{same_containers: writer}, {same_containers: server}]
    for: 1s
  - check: port-is-free
    never: {shell: "grep -rhm1 'Address already in use' /var/log/pods/default_server_*"}
    since: step
    for: 3s
  - check: no-leftovers
    eventually: {leftovers: none}
    within: 25s
