kubefault: 1
summary: The status message of a pod whose AppArmor profile is not loaded says so.
upstream: https://github.com/kubernetes/kubernetes/pull/35342
marks: [apparmor]
lab: {distro: [kubeadm, labsnap]}
# The kubelet has left this test to the runtime since kubernetes/kubernetes#97966, so the reason is
# now only in the container's status, and the pod gets a sandbox.
reproduces:
  checks: [pod-message-gives-reason]
  shows:
    object: pod/solo
    field: &reason "status.containerStatuses[0].state.waiting.reason"
    is: CreateContainerError
steps:
  - shell: echo 'profile web flags=(attach_disconnected) { file, signal, }' | apparmor_parser --replace
  - fault: unload-profile
    profile: web
  - pod:
      name: solo
      wait: false
      container:
        securityContext:
          appArmorProfile: {type: Localhost, localhostProfile: web}
  - name: the kubelet has tried to start the container
    wait:
      any:
        - {object: pod/solo, field: *reason, matches: Error|Blocked}
        - &running {object: pod/solo, field: status.phase, is: Running}
  - check: pod-message-gives-reason
    eventually: {object: pod/solo, field: status.message, matches: "(?i)apparmor"}
    within: 10s
    control: *running
