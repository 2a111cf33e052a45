# shellcheck shell=bash
# What every distro's set-up shares. Each function may be run again.

PAYLOAD=${PAYLOAD:-/opt/kubefault}
NODE_IP=${NODE_IP:-10.0.2.15}
POD_SUBNET=${POD_SUBNET:-10.244.0.0/24}

prepare_kernel() {
    printf 'overlay\nbr_netfilter\n' >/etc/modules-load.d/kubernetes.conf
    modprobe -a overlay br_netfilter
    cat >/etc/sysctl.d/kubernetes.conf <<EOF
net.ipv4.ip_forward = 1
net.bridge.bridge-nf-call-iptables = 1
EOF
    sysctl -q -p /etc/sysctl.d/kubernetes.conf
}

# containerd_config SYSTEMD_CGROUP CNI_CONF_DIR
containerd_config() {
    cat <<EOF
version = 2

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:lab"

[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "$2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = $1
EOF
}

# write_cni_config DIRECTORY
write_cni_config() {
    mkdir -p "$1"
    cat >"$1/10-lab.conflist" <<EOF
{
  "cniVersion": "1.0.0",
  "name": "lab",
  "plugins": [
    {
      "type": "bridge",
      "bridge": "cni0",
      "isDefaultGateway": true,
      "hairpinMode": true,
      "ipam": {"type": "host-local", "subnet": "$POD_SUBNET"}
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
EOF
}

# import_images ARCHIVE...
import_images() {
    local archive
    for archive; do
        ctr -n k8s.io images import "$archive" >/dev/null
    done
}

# install_kubectl KUBECONFIG
install_kubectl() {
    ln -sf "$PAYLOAD/bin/kubectl" /usr/bin/kubectl
    mkdir -p /root/.kube
    ln -sf "$1" /root/.kube/config
}
