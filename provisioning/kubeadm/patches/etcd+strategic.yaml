# Debian 12's etcd has neither /livez nor /readyz. Every version has /health.
spec:
  containers:
    - name: etcd
      livenessProbe: {httpGet: {path: /health}}
      readinessProbe: null
      startupProbe: {httpGet: {path: /health}}
