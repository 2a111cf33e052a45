kubefault: 1
summary: A pod may name one claim in two of its volumes.
upstream: https://github.com/kubernetes/kubernetes/issues/127004
marks: [upstream, storage]
lab: {distro: kubeadm, addons: storage}
reproduces:
  kubernetes: "<1.35"
  checks: [starts]
  shows: {journal: 'unmounted volumes=\[(data|again)\], unattached volumes=\[\]'}
steps:
  - apply:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}}
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: db}
      spec:
        replicas: 0
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            terminationGracePeriodSeconds: 2
            volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: again, emptyDir: {}}]
            containers:
              - name: main
                image: busybox:stable
                command: [sleep, "9999"]
                volumeMounts: [{name: data, mountPath: /data}, {name: again, mountPath: /again}]
  - kubectl: patch deployment db -p '{"spec":{"template":{"spec":{"volumes":[{"name":"again","emptyDir":null,"persistentVolumeClaim":{"claimName":"data"}}]}}}}'
    control: false
  - kubectl: scale deployment db --replicas 1
  - {check: starts, eventually: {ready: {selector: app=db}}, within: 50s}
  # The kubelet says what it waits for only when it gives up.
  - kubectl: delete deployment db --cascade=foreground
