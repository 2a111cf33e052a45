kubefault: 1
summary: With no fault, pods come and go, others stay as they are, and nothing is left behind.
lab: {distro: [kubeadm, labsnap]}
steps:
  - pod: {name: stays, run: "while :; do date >>/data/log; sleep 2; done", wait: false}
  - pod: {name: finishes, run: "true", spec: {restartPolicy: Never}, wait: false}
  - pod:
      name: goes
      run: exec httpd -f -p 80
      container: {ports: [{containerPort: 80, hostPort: 18080}]}
  - wait: {object: pod/stays, field: status.phase, is: Running}
  - wait: {object: pod/finishes, field: status.phase, is: Succeeded}
  - kubectl: delete pod goes --wait=false
  # The census looks on while the kubelet cleans up, which is when it could mistake that for a leak.
  - check: undisturbed
    always:
      all: [{same_containers: stays}, {copies: stays, is: 1}, {leftovers: none}]
    since: step
    for: 20s
  - check: goes
    eventually: {all: [{gone: pod/goes}, {copies: goes, is: 0}, {leftovers: none}]}
    within: 60s
