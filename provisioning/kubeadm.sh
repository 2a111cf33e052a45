#!/bin/bash
# Turns a bare guest into a one-node cluster with `kubeadm init`.
set -euo pipefail
cd "$(dirname "$0")"
source ./common.sh

version=$("$PAYLOAD/bin/kubeadm" version -o short)
IFS=. read -r _ minor _ <<<"$version"
etcd_tag=$(etcd --version | sed -n 's/^etcd Version: //p')-0
config_api=v1beta$((minor >= 31 ? 4 : 3))

install_kubelet() {
    ln -sf "$PAYLOAD/bin/kubelet" "$PAYLOAD/bin/kubeadm" /usr/bin/
    install -Dm644 -t /usr/lib/systemd/system kubeadm/kubelet.service
    install -Dm644 -t /usr/lib/systemd/system/kubelet.service.d kubeadm/10-kubeadm.conf
    containerd_config true /etc/cni/net.d >/etc/containerd/config.toml
    write_cni_config /etc/cni/net.d
    systemctl enable containerd.service kubelet.service
    systemctl restart containerd.service
}

# extra_arg NAME VALUE: a map up to v1beta3, and a list from v1beta4.
extra_arg() {
    if [[ $config_api == v1beta3 ]]; then
        echo "{$1: \"$2\"}"
    else
        echo "[{name: $1, value: \"$2\"}]"
    fi
}

# Served from etcd, a watch can be replayed across a restart of the API server. A lone control
# plane needs no leader, and on a slow guest it would lose its lease and restart unprovoked.
kubeadm_config() {
    cat <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: $NODE_IP}
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  taints: []
patches: {directory: $PWD/kubeadm/patches}
---
apiVersion: kubeadm.k8s.io/$config_api
kind: ClusterConfiguration
kubernetesVersion: $version
networking: {podSubnet: 10.244.0.0/16}
etcd:
  local: {imageTag: $etcd_tag}
apiServer:
  certSANs: [127.0.0.1]
  extraArgs: $(extra_arg watch-cache false)
controllerManager:
  extraArgs: $(extra_arg leader-elect false)
scheduler:
  extraArgs: $(extra_arg leader-elect false)
EOF
}

prepare_kernel
install_kubelet
install_kubectl /etc/kubernetes/admin.conf
import_images "$PAYLOAD"/images/{workload,kubeadm}/*.tar
ctr -n k8s.io images tag --force registry.k8s.io/etcd:lab "registry.k8s.io/etcd:$etcd_tag"
if [[ ! -e /etc/kubernetes/admin.conf ]]; then
    kubeadm_config >/etc/kubeadm.yaml
    # The preflight checks want crictl and a registry, and there is no CoreDNS image.
    kubeadm init --config /etc/kubeadm.yaml --skip-phases preflight,addon/coredns --skip-token-print
fi
