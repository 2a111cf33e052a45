kubefault: 1
summary: While an init container runs again in a new sandbox, the pod's phase is Pending.
upstream: https://github.com/kubernetes/kubernetes/issues/126650
marks: [upstream]
lab: {distro: kubeadm}
variants:
  bad: {lab: {kubernetes: 1.30.3}}
  good: {lab: {kubernetes: [1.32.3, ">=1.32"]}}
reproduces:
  kubernetes: 1.30
  checks: [not-running-yet]
  shows: &running-too-early
    all:
      - &rerun {object: pod/web, field: "status.initContainerStatuses[0].state.running"}
      - {object: pod/web, field: status.phase, is: Running}
steps:
  - pod:
      name: web
      spec:
        initContainers:
          - name: init
            image: busybox:stable
            # Only its second run takes time.
            command: [sh, -c, "mkdir /data/ran || exec sleep 9999"]
            volumeMounts: [{name: data, mountPath: /data}]
  # As in a reboot. A kubelet that looks on may restart `main` first, which hides the bug.
  - {fault: stop-service, unit: kubelet, setup: true}
  - {fault: stop-sandbox, pod: web}
  - undo: stop-service
  - wait: *rerun
    control: false
  - check: not-running-yet
    never: *running-too-early
    for: 3s
