# Debian 12's etcd has neither /livez nor /readyz. Every version has /health.
spec:
  containers:
    - name: etcd
      livenessProbe: {httpGet: {path: /health}}
      readinessProbe: {httpGet: {path: /health, host: 127.0.0.1, port: 2381}}
      startupProbe: {httpGet: {path: /health}}
