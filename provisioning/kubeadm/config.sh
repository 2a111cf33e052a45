# shellcheck shell=bash
# kubeadm's configuration files, in whichever API version this kubeadm reads.

config_api=v1beta$((MINOR >= 31 ? 4 : 3))
pki=/etc/kubernetes/pki
# What a lab's `kubeadm_config` has left, if anything.
own=/etc/kubefault/kubeadm

# extra_args OF NAME=VALUE...: with the user's, which win. A map up to v1beta3, and then a list.
extra_args() {
    local pair name value format='    - {name: "%s", value: %s}\n'
    [[ $config_api != v1beta3 ]] || format='    "%s": %s\n'
    {
        for pair in "${@:2}"; do
            grep -qs "^${pair%%=*}=" "$own/$1.args" || echo "${pair%%=*}=\"${pair#*=}\""
        done
        [[ ! -e $own/$1.args ]] || cat "$own/$1.args"
    } | while IFS='=' read -r name value; do
        # shellcheck disable=SC2059
        printf "$format" "$name" "$value"
    done
}

# with_own KIND: the document on the standard input, with the user's settings merged into it.
with_own() {
    if [[ -e $own/$1.merge ]]; then
        kubectl patch --local -f - -o json --type merge --patch-file "$own/$1.merge" |
            kubectl patch --local -f - -o yaml --type json --patch-file "$own/$1.append"
    else
        cat
    fi
}

# refuse_unknown_keys ARGUMENT...: of a `kubeadm config` that reads the file. `init` and `join` only warn.
refuse_unknown_keys() {
    [[ -d $own ]] || return 0
    local said
    said=$(kubeadm config "$@" 2>&1 >/dev/null) || die "$said"
    ! said=$(grep -oE 'unknown field .*' <<<"$said") || die "kubeadm_config: $said"
}

bootstrap_token() {
    echo "${JOIN_TOKEN:0:6}.${JOIN_TOKEN:6:16}"
}

# node_registration KIND KUBELET_ARG...
node_registration() {
    cat <<EOF
nodeRegistration:
  criSocket: unix://$RUNTIME_SOCKET
  taints: []
  kubeletExtraArgs:
$(extra_args "$1" node-ip="$NODE_IP" "${@:2}")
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
    local ecdsa='encryptionAlgorithm: ECDSA-P256' api_server_patience=''
    if [[ $config_api == v1beta3 ]]; then
        ecdsa='featureGates: {PublicKeysECDSA: true}'
        api_server_patience='timeoutForControlPlane: 10m'
    fi
    local component_args=(leader-elect=false authentication-skip-lookup=true "${certificate[@]}")
    with_own InitConfiguration <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: $NODE_IP}
bootstrapTokens: [{token: "$(bootstrap_token)"}]
patches: {directory: $PWD/kubeadm/patches}
$(node_registration InitConfiguration "${certificate[@]}")
EOF
    echo ---
    with_own ClusterConfiguration <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version -o short)
$ecdsa
networking: {podSubnet: 10.244.0.0/16}
etcd:
  local:
    imageTag: "${1:-}"
    extraArgs:
$(extra_args etcd | sed 's/^/  /')
apiServer:
  certSANs: [127.0.0.1]
  $api_server_patience
  extraArgs:
$(extra_args apiServer watch-cache=false)
controllerManager:
  extraArgs:
$(extra_args controllerManager "${component_args[@]}")
scheduler:
  extraVolumes: [{name: pki, hostPath: $pki, mountPath: $pki, readOnly: true}]
  extraArgs:
$(extra_args scheduler "${component_args[@]}")
EOF
    [[ ! -e $own/components.yaml ]] || cat "$own/components.yaml"
}

join_config() {
    with_own JoinConfiguration <<EOF
apiVersion: kubeadm.k8s.io/$config_api
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: $API_IP:6443
    token: "$(bootstrap_token)"
    unsafeSkipCAVerification: true
$(node_registration JoinConfiguration)
EOF
}
