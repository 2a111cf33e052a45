kubefault: 1
summary: A device plugin that hangs does not hold up pods that have no device.
upstream: https://github.com/kubernetes/kubernetes/issues/117435
marks: [upstream, devices]
lab: {distro: kubeadm, addons: devices}
reproduces:
  checks: [starts]
  # The kubelet's main loop has waited for the plugin all that time.
  shows: {metric: kubelet_device_plugin_alloc_duration_seconds_sum, at_least: 30}
steps:
  - {fault: freeze-process, process: lab-devices}
  - pod: {name: trainer, wait: false, container: {resources: {limits: {devices.lab/device: 1}}}}
  - wait: {event: Scheduled, object: pod/trainer}
  - pod: {name: plain, wait: false}
  - {check: starts, eventually: {ready: plain}, within: 40s}
  - undo: freeze-process
  - wait: {event: Pulled, object: pod/trainer}
