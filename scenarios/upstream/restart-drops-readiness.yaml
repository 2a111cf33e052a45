kubefault: 1
summary: A kubelet restart leaves a healthy pod in its Service.
upstream: https://github.com/kubernetes/kubernetes/issues/100277
marks: [upstream, network]
lab: {distro: kubeadm}
reproduces:
  kubernetes: "<1.35"
  checks: [served]
  shows:
    all:
      - {object: web, field: 'status.conditions[?(@.type=="Ready")].reason', is: ContainersNotReady}
      - {object: web, field: "status.containerStatuses[0].restartCount", is: 0}
steps:
  - pod:
      name: web
      run: echo ok >/data/index.html; exec httpd -f -h /data
      # The outage lasts until the new kubelet's first probe has passed.
      container: {readinessProbe: {exec: {command: [sleep, "6"]}, timeoutSeconds: 30}}
  - kubectl: expose pod web --port 80
  - traffic: {name: clients, http: "http://web/"}
  - {fault: restart-service, unit: kubelet}
  - {check: served, always: {requests: clients, failed: 0}, for: 35s}
