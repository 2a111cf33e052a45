#!/bin/bash
# Turns a bare guest into a one-node cluster that runs as a snap shaped like MicroK8s.
set -euo pipefail
cd "$(dirname "$0")"
source ./common.sh

snap_file=/var/lib/kubefault/labsnap.snap
data=/var/snap/labsnap/current
export CONTAINERD_ADDRESS=/var/snap/labsnap/common/run/containerd.sock

# The shim is the one binary that must come and go with a revision. The others stay outside,
# because the snap's size sets the cost of each refresh.
pack_snap() {
    local tree
    tree=$(mktemp -d)
    cp -r labsnap/meta labsnap/bin "$tree"
    cp /usr/bin/containerd-shim-runc-v2 "$tree/bin/"
    chmod 755 "$tree"
    mkdir -p "${snap_file%/*}"
    mksquashfs "$tree" "$snap_file" -quiet -noappend -all-root -no-compression >/dev/null
    rm -r "$tree"
}

# certify NAME SUBJECT [OPTION...]
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 \
        -keyout "$data/certs/$1.key" -out "$data/certs/$1.crt" -subj "$2" "${@:3}" 2>/dev/null
}

write_credentials() {
    local by_ca=(-CA "$data/certs/ca.crt" -CAkey "$data/certs/ca.key"
        -addext 'basicConstraints=CA:false')
    mkdir -p "$data/certs" "$data/credentials"
    certify ca /CN=labsnap-ca -addext keyUsage=critical,keyCertSign
    certify server /CN=labsnap "${by_ca[@]}" \
        -addext "subjectAltName=IP:127.0.0.1,IP:$NODE_IP,IP:10.152.183.1,DNS:$HOSTNAME"
    certify admin /CN=admin/O=system:masters "${by_ca[@]}"
    openssl ecparam -name prime256v1 -genkey -noout -out "$data/certs/serviceaccount.key"
    cat >"$data/credentials/client.config" <<EOF
apiVersion: v1
kind: Config
current-context: labsnap
contexts:
  - {name: labsnap, context: {cluster: labsnap, user: admin}}
clusters:
  - name: labsnap
    cluster:
      server: https://127.0.0.1:16443
      certificate-authority-data: $(base64 -w0 "$data/certs/ca.crt")
users:
  - name: admin
    user:
      client-certificate-data: $(base64 -w0 "$data/certs/admin.crt")
      client-key-data: $(base64 -w0 "$data/certs/admin.key")
EOF
}

prepare_kernel
systemctl enable --now snapd.socket snapd.service
snap wait system seed.loaded
if [[ ! -e $data ]]; then
    pack_snap
    snap install --dangerous --classic "$snap_file"
fi
if [[ ! -e $data/credentials/client.config ]]; then
    mkdir -p "$data/args" "$data/manifests"
    cp labsnap/default-args/* "$data/args/"
    containerd_config false "$data/args/cni-network" >"$data/args/containerd-template.toml"
    write_cni_config "$data/args/cni-network"
    write_credentials
fi
install_kubectl "$data/credentials/client.config"
snap start --enable labsnap
import_images "$PAYLOAD"/images/workload/*.tar
