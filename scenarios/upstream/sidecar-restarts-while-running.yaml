kubefault: 1
summary: Until its sidecar has started in a new sandbox, the pod's phase is Pending.
upstream: https://github.com/kubernetes/kubernetes/issues/127793
marks: [upstream]
lab: {distro: kubeadm}
variants:
  bad: {lab: {kubernetes: 1.32.3}}
  good: {lab: {kubernetes: [1.34.3, ">=1.33"]}}
reproduces:
  kubernetes: 1.32
  checks: [not-running-yet]
  shows: &running-too-early
    all:
      - &starting-again
        all:
          - {object: pod/web, field: "status.initContainerStatuses[0].state.running"}
          - {object: pod/web, field: "status.initContainerStatuses[0].restartCount", at_least: 1}
      - {object: pod/web, field: status.phase, is: Running}
steps:
  - pod:
      name: web
      spec:
        initContainers:
          - name: sidecar
            image: busybox:stable
            restartPolicy: Always
            # Only its first run passes the probe.
            command: [sh, -c, "mkdir /data/ran && exec httpd -f; exec sleep 9999"]
            startupProbe: {tcpSocket: {port: 80}, periodSeconds: 2, failureThreshold: 999}
            volumeMounts: [{name: data, mountPath: /data}]
  # As in a reboot. A kubelet that looks on may restart `main` first, which hides the bug.
  - {fault: stop-service, unit: kubelet, setup: true}
  - {fault: stop-sandbox, pod: web}
  - undo: stop-service
  - wait: *starting-again
    control: false
  - check: not-running-yet
    never: *running-too-early
    for: 3s
