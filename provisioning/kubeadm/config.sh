# shellcheck shell=bash
# kubeadm's configuration files, in whichever API version this kubeadm reads.

config_api=v1beta$((MINOR >= 31 ? 4 : 3))
pki=/etc/kubernetes/pki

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

bootstrap_token() {
    echo "${JOIN_TOKEN:0:6}.${JOIN_TOKEN:6:16}"
}

# node_registration KUBELET_ARG...
node_registration() {
    cat <<EOF
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  taints: []
  kubeletExtraArgs:
$(extra_args node-ip="$NODE_IP" "$@")
EOF
    [[ $config_api == v1beta3 ]] ||
        echo 'timeouts: {controlPlaneComponentHealthCheck: 10m, kubernetesAPICall: 5m}'
}

# Served from etcd, a watch can be replayed across a restart of the API server. The rest is for an
# emulated CPU. There, RSA starves the control plane as it starts, so keys are ECDSA and components
# borrow the API server's certificate; and one that waits for a lease or a lookup would give up.
# init_config [ETCD_TAG]
init_config() {
    local certificate=("tls-cert-file=$pki/apiserver.crt" "tls-private-key-file=$pki/apiserver.key")
    local ecdsa='encryptionAlgorithm: ECDSA-P256' api_server_patience='' component_args
    if [[ $config_api == v1beta3 ]]; then
        ecdsa='featureGates: {PublicKeysECDSA: true}'
        api_server_patience='timeoutForControlPlane: 10m'
    fi
    component_args=$(extra_args leader-elect=false authentication-skip-lookup=true "${certificate[@]}")
    cat <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: $NODE_IP}
bootstrapTokens: [{token: "$(bootstrap_token)"}]
patches: {directory: $PWD/kubeadm/patches}
$(node_registration "${certificate[@]}")
---
apiVersion: kubeadm.k8s.io/$config_api
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version -o short)
$ecdsa
networking: {podSubnet: 10.244.0.0/16}
etcd:
  local: {imageTag: "${1:-}"}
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
EOF
}

join_config() {
    cat <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: $API_IP:6443
    token: "$(bootstrap_token)"
    unsafeSkipCAVerification: true
$(node_registration)
EOF
}
