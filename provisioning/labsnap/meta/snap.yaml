name: labsnap
version: "1"
summary: Kubernetes, shaped like MicroK8s
# A classic snap that is its own base installs without the store.
type: base
confinement: classic
apps:
  daemon-containerd:
    command: bin/run-containerd
    daemon: notify
    stop-mode: sigterm
    restart-condition: always
    start-timeout: 5m
    install-mode: disable
  daemon-etcd:
    command: bin/run-etcd
    daemon: simple
    install-mode: disable
  daemon-kubelite:
    command: bin/run-kubelite
    daemon: simple
    after: [daemon-containerd]
    install-mode: disable
