kubefault: 1
summary: A pod whose AppArmor profile is not loaded waits for it, says why, and then starts.
upstream: https://github.com/kubernetes/kubernetes/pull/35342
marks: [apparmor]
lab: {distro: [kubeadm, labsnap]}
steps:
  - shell: echo 'profile web flags=(attach_disconnected) { file, signal, }' | apparmor_parser --replace
  - fault: unload-profile
    profile: web
  - pod:
      name: solo
      wait: false
      container:
        securityContext: &confined
          appArmorProfile: {type: Localhost, localhostProfile: web}
        resources: &over-half-the-node {requests: {cpu: 1100m}}
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            securityContext: *confined
            containers: [{name: main, image: "busybox:stable", command: [sleep, "86400"]}]

  - check: status-gives-reason
    eventually: &says-why
      object: pod/solo
      field: "status.containerStatuses[0].state.waiting.message"
      matches: apparmor profile not found web
    within: 90s
    control: &running {object: pod/solo, field: status.phase, is: Running}
  - check: event-gives-reason
    eventually: {event: apparmor profile not found web, object: pod/solo}
    within: 60s
    control: *running

  - fault: restart-service
    unit: kubelet
  - name: a pod that fits only if the waiting pod's request is forgotten
    pod:
      name: rival
      wait: false
      spec: {nodeName: node1}
      container: {resources: *over-half-the-node}
  - check: requests-reserved
    eventually: {object: pod/rival, field: status.reason, is: OutOfcpu}
    within: 2m
  - check: same-after-restart
    eventually:
      all: [*says-why, {event: apparmor profile not found web, object: pod/solo}]
    since: step
    within: 60s
    control: *running
  - check: held-pending
    never: {object: pod/solo, field: status.phase, matches: Running|Succeeded|Failed}
    for: 1s
    control: *running
  - check: no-churn
    never: {event: SuccessfulCreate, at_least: 2}
    for: 1s

  - kubectl: delete pod solo --wait=false
  - check: deletion-leaves-nothing
    eventually: {all: [{gone: pod/solo}, {leftovers: none}]}
    within: 90s

  - undo: unload-profile
  - check: starts-once-loaded
    eventually: {object: {selector: app=web}, field: status.phase, is: Running, count: 1}
    within: 90s
