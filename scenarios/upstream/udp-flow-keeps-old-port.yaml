kubefault: 1
summary: A UDP client follows its Service to another targetPort.
upstream: https://github.com/kubernetes/kubernetes/pull/130542
marks: [upstream, network]
lab: {distro: kubeadm, addons: dns}
variants:
  bad: {lab: {kubernetes: 1.32.3}}
  good: {lab: {kubernetes: [1.34.3, ">=1.34"]}}
reproduces:
  kubernetes: 1.32
  checks: [follows]
  # The Service has moved on, and a client with a new source port is served.
  shows:
    all:
      - {not: {requests: old-client, outage: 15s}}
      - {requests: new-client, failed: 0}
steps:
  - pod:
      name: dns
      container: {image: &coredns "registry.k8s.io/coredns/coredns:v1.8.4", command: [/coredns, -dns.port=5001]}
      spec:
        restartPolicy: Never
        containers: [{name: second, image: *coredns, command: [/coredns, -dns.port=5002]}]
  - kubectl: expose pod dns --protocol UDP --port 53 --target-port 5001 --overrides '{"spec":{"publishNotReadyAddresses":true}}'
  - traffic: {name: old-client, udp: "dns:53"}
  - kubectl: patch service dns --type json -p '[{"op":"replace","path":"/spec/ports/0/targetPort","value":5002}]'
    control: false
  - {fault: kill-process, process: container, pod: dns}
  - traffic: {name: new-client, udp: "dns:53"}
  - {check: follows, always: {requests: old-client, outage: 15s}, for: 25s}
