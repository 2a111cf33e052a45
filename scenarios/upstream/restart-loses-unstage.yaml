kubefault: 1
summary: A deleted pod's volume is unstaged, even if the kubelet dies just before it does that.
upstream: https://github.com/kubernetes/kubernetes/issues/121937
marks: [upstream, storage]
lab: {distro: kubeadm, addons: storage}
reproduces:
  checks: [unstaged]
  # The new kubelet has gone through its volumes, and has never heard of this one.
  shows:
    all:
      - {journal: "Reconciler: start to sync state"}
      - {not: {leftovers: none, kind: mount}}
steps:
  - apply:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}}
  - pod: {name: db, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
  - {fault: kill-process, process: kubelet, when: {enters: "(*csiAttacher).UnmountDevice"}}
  - {fault: delete-pod, pod: db, setup: true}
  - wait: {struck: kill-process}
  - {check: deleted, eventually: {gone: db}, within: 1m}
  - {check: unstaged, eventually: {leftovers: none, kind: mount}, within: 40s}
