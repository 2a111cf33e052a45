# What `kubefault sweep NAME` sweeps. Each starts the pod `swept`. The invariants follow its steps,
# and delete it. The trap is set before the step at the position `start`, which counts from 1.
pod:
  summary: A pod starts and is deleted
  steps:
    - pod: {name: swept, wait: false}

sidecar:
  summary: A pod with an init container and a sidecar starts and is deleted
  steps:
    - pod:
        name: swept
        wait: false
        spec:
          initContainers:
            - {name: first, image: &image "busybox:stable", command: ["true"]}
            - {name: sidecar, image: *image, command: [sleep, "86400"], restartPolicy: Always}

config-map:
  summary: A running pod gets the new content of its ConfigMap
  start: 3
  steps:
    - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: swept}, data: {first: old}}
    - pod: {name: swept, spec: {volumes: [{name: data, configMap: {name: swept}}]}}
    - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: swept}, data: {first: new, second: new}}
    # Otherwise the kubelet looks only once a minute.
    - kubectl: annotate pod swept look=again
    - check: updated
      eventually:
        all:
          - {file: {pod: swept, volume: data, path: first}, is: new}
          - {file: {pod: swept, volume: data, path: second}, is: new}
      within: 150s
      gaps: allow

image-pull:
  summary: A pod whose image has to be pulled starts and is deleted
  lab: {addons: [registry]}
  steps:
    - pod: {name: swept, wait: false, container: {image: "registry.lab/large:1"}}

volume:
  summary: A pod's volume is mounted and unmounted
  lab: {addons: [storage]}
  steps:
    - apply:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: swept}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}}
    - pod:
        name: swept
        wait: false
        spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: swept}}]}
