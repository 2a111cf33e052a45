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

# extra_args NAME=VALUE...: a map up to v1beta3, and a list from v1beta4.
extra_args() {
    local pair
    for pair; do
        if [[ $config_api == v1beta3 ]]; then
            echo "    ${pair%%=*}: \"${pair#*=}\""
        else
            echo "    - {name: ${pair%%=*}, value: \"${pair#*=}\"}"
        fi
    done
}

# Served from etcd, a watch can be replayed across a restart of the API server. The rest is for an
# emulated CPU. There, RSA starves the control plane as it starts, so keys are ECDSA and components
# borrow the API server's certificate; and one that waits for a lease or a lookup would give up.
kubeadm_config() {
    local pki=/etc/kubernetes/pki component_args
    local ecdsa='encryptionAlgorithm: ECDSA-P256' api_server_patience=''
    local init_patience='timeouts: {controlPlaneComponentHealthCheck: 10m, kubernetesAPICall: 5m}'
    if [[ $config_api == v1beta3 ]]; then
        ecdsa='featureGates: {PublicKeysECDSA: true}'
        api_server_patience='timeoutForControlPlane: 10m' init_patience=''
    fi
    component_args=$(extra_args leader-elect=false authentication-skip-lookup=true \
        tls-cert-file=$pki/apiserver.crt tls-private-key-file=$pki/apiserver.key)
    cat <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: $NODE_IP}
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  taints: []
patches: {directory: $PWD/kubeadm/patches}
$init_patience
---
apiVersion: kubeadm.k8s.io/$config_api
kind: ClusterConfiguration
kubernetesVersion: $version
$ecdsa
networking: {podSubnet: 10.244.0.0/16}
etcd:
  local: {imageTag: $etcd_tag}
apiServer:
  certSANs: [127.0.0.1]
  $api_server_patience
  extraArgs:
$(extra_args watch-cache=false)
controllerManager:
  extraArgs:
$component_args
scheduler:
  extraVolumes: [{name: pki, hostPath: $pki, mountPath: $pki, readOnly: true}]
  extraArgs:
$component_args
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
tlsCertFile: $pki/apiserver.crt
tlsPrivateKeyFile: $pki/apiserver.key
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
