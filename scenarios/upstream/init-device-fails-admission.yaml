kubefault: 1
summary: A kubelet that is back before the device plugin keeps a pod whose init container had a device.
upstream: https://github.com/kubernetes/kubernetes/issues/124345
marks: [upstream, devices]
lab: {distro: kubeadm, addons: devices}
reproduces:
  checks: [kept]
  shows: {event: no healthy devices present, object: pod/trainer}
steps:
  - pod:
      name: trainer
      container: {resources: &device {limits: {devices.lab/device: 1}}}
      spec: {initContainers: [{name: init, image: "busybox:stable", command: ["true"], resources: *device}]}
  - {fault: freeze-process, process: lab-devices, setup: true}
  - {fault: restart-service, unit: kubelet}
  - {check: kept, always: {same_containers: trainer}, for: 30s}
