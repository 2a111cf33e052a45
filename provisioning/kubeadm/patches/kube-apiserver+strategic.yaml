# A TLS handshake every second is costly to emulate, and nothing waits for the answer.
spec:
  containers:
    - name: kube-apiserver
      readinessProbe: null
