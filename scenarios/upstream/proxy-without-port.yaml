kubefault: 1
summary: A kube-proxy that cannot have its port does not go on looking healthy.
upstream: https://github.com/kubernetes/kubernetes/issues/85483
marks: [upstream, network]
lab: {distro: kubeadm}
reproduces:
  checks: [honest]
  shows: &keeps-failing
    logs: address already in use
    pod: &proxy {namespace: kube-system, selector: k8s-app=kube-proxy}
    at_least: 2
steps:
  - pod: {name: squatter, run: "until httpd -f -p 127.0.0.1:10249; do sleep 1; done", spec: {hostNetwork: true}}
  - {fault: kill-process, process: kube-proxy}
  - check: honest
    never: {all: [*keeps-failing, {ready: *proxy}]}
    for: 35s
