kubefault: 1
summary: The kubelet holds up a shutdown for its pods, whatever other packages tell logind.
upstream: https://github.com/kubernetes/kubernetes/issues/102818
marks: [upstream]
lab:
  distro: kubeadm
  kubelet_config: {shutdownGracePeriod: 60s, shutdownGracePeriodCriticalPods: 30s}
reproduces:
  checks: [delays-shutdown]
  shows: {journal: "Failed to start node shutdown manager.*InhibitDelayMaxSec", unit: kubelet}
steps:
  - name: the node is as if it had no unattended-upgrades, which Ubuntu's images have
    shell: rm -f /usr/lib/systemd/logind.conf.d/unattended-upgrades-logind-maxdelay.conf
  # As that package installs it. Its name sorts after the kubelet's 99-kubelet.conf.
  - fault: write-file
    file: /usr/lib/systemd/logind.conf.d/unattended-upgrades-logind-maxdelay.conf
    content: "[Login]\nInhibitDelayMaxSec=30\n"
  - fault: restart-service
    unit: systemd-logind
    setup: true
  - fault: restart-service
    unit: kubelet
    setup: true
  - check: delays-shutdown
    eventually: {shell: systemd-inhibit --list, matches: kubelet.*shutdown}
    within: 35s
