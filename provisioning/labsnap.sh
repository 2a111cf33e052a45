#!/bin/bash
# Makes a guest a node of a cluster that runs as a snap shaped like MicroK8s.
set -euo pipefail
cd "$(dirname "$0")"
source lib/common.sh
source lib/downloads.sh
source lib/network.sh
source containerd/runtime.sh

snap_file=/var/lib/kubefault/labsnap.snap
data=/var/snap/labsnap/current
RUNTIME_SOCKET=/var/snap/labsnap/common/run/containerd.sock

# The shim is the one binary that must come and go with a revision. The others stay outside,
# because the snap's size sets the cost of each refresh.
pack_snap() {
    local tree
    tree=$(mktemp -d)
    cp -R labsnap/meta labsnap/bin "$tree"
    cp /usr/bin/containerd-shim-runc-v2 "$tree/bin/"
    chmod -R 755 "$tree"
    mkdir -p "${snap_file%/*}"
    mksquashfs "$tree" "$snap_file" -quiet -noappend -all-root -noI -noD -noF -noX >/dev/null
    rm -r "$tree"
}

write_args() {
    mkdir -p "$data"/{args,certs,credentials,manifests,var/lock}
    cp labsnap/default-args/* "$data/args/"
    echo "--node-ip=$NODE_IP" >>"$data/args/kubelet"
    echo "--advertise-address=$NODE_IP" >>"$data/args/kube-apiserver"
    proxy_variables >>"$data/args/containerd-env"
    runtime_config false "$data/args/cni-network" >"$data/args/containerd-template.toml"
    write_cni_config "$data/args/cni-network"
    write_registry_mirror /etc/containerd/certs.d
}

# certify NAME SUBJECT [OPTION...]
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 \
        -keyout "$data/certs/$1.key" -out "$data/certs/$1.crt" -subj "$2" "${@:3}" 2>/dev/null
}

# write_kubeconfig SERVER_IP USER
write_kubeconfig() {
    cat >"$data/credentials/client.config" <<EOF
apiVersion: v1
kind: Config
current-context: labsnap
contexts:
  - {name: labsnap, context: {cluster: labsnap, user: admin}}
clusters:
  - name: labsnap
    cluster:
      server: https://$1:16443
      certificate-authority-data: $(base64 -w0 "$data/certs/ca.crt")
users:
  - name: admin
    user: {$2}
EOF
}

found_cluster() {
    local by_ca=(-CA "$data/certs/ca.crt" -CAkey "$data/certs/ca.key"
        -addext 'basicConstraints=CA:false')
    certify ca /CN=labsnap-ca -addext keyUsage=critical,keyCertSign
    certify server /CN=labsnap "${by_ca[@]}" \
        -addext "subjectAltName=IP:127.0.0.1,IP:$NODE_IP,IP:10.152.183.1,DNS:$HOSTNAME"
    certify admin /CN=admin/O=system:masters "${by_ca[@]}"
    openssl ecparam -name prime256v1 -genkey -noout -out "$data/certs/serviceaccount.key"
    echo "$JOIN_TOKEN,worker,worker,system:masters" >"$data/credentials/known_tokens.csv"
    ln -sf "$PAYLOAD/bin/kubectl" /usr/bin/kubectl
    use_kubeconfig "$data/credentials/client.config"
    write_kubeconfig 127.0.0.1 "client-certificate-data: $(base64 -w0 "$data/certs/admin.crt"),
      client-key-data: $(base64 -w0 "$data/certs/admin.key")"
}

fetch_authority() {
    "$PAYLOAD/bin/kubectl" --server "https://$API_IP:16443" --insecure-skip-tls-verify \
        --token "$JOIN_TOKEN" --request-timeout 20s \
        get configmap kube-root-ca.crt -o 'jsonpath={.data.ca\.crt}' >"$data/certs/ca.crt"
}

join_cluster() {
    wait_until 600 fetch_authority
    certify server "/CN=$HOSTNAME"
    touch "$data/var/lock/clustered.lock"
    write_kubeconfig "$API_IP" "token: '$JOIN_TOKEN'"
}

ensure_pod_network
ensure_runtime
ensure_packages etcd-server openssl squashfs-tools
ensure_binaries kubelet kubectl kube-{apiserver,controller-manager,scheduler}
# The snap runs both, and their packages may have started them.
if systemctl is-active --quiet containerd.service etcd.service; then
    systemctl disable --now containerd.service etcd.service
fi
start_snapd
if [[ ! -e $data ]]; then
    pack_snap
    snap install --dangerous --classic "$snap_file"
fi
if [[ ! -e $data/credentials/client.config ]]; then
    write_args
    if ((NODE == 1)); then found_cluster; else join_cluster; fi
    snap start --enable labsnap
fi
import_images '*.tar' 'workload/*.tar'
