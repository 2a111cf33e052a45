# shellcheck shell=bash
# The pod network, from the system's own packages.

ensure_pod_network() {
    ensure_packages "${TOOLS[@]}" containernetworking-plugins conntrack
    printf 'overlay\nbr_netfilter\n' >/etc/modules-load.d/kubernetes.conf
    modprobe -a overlay br_netfilter
    cat >/etc/sysctl.d/kubernetes.conf <<EOF
net.ipv4.ip_forward = 1
net.bridge.bridge-nf-call-iptables = 1
EOF
    sysctl -q -p /etc/sysctl.d/kubernetes.conf
}

cni_plugins_folder() {
    if [[ -x /opt/cni/bin/bridge ]]; then echo /opt/cni/bin; else echo /usr/lib/cni; fi
}

# write_cni_config DIRECTORY: in the newest format that Ubuntu 22.04's plugins read.
write_cni_config() {
    mkdir -p "$1"
    cat >"$1/10-lab.conflist" <<EOF
{
  "cniVersion": "0.4.0",
  "name": "lab",
  "plugins": [
    {
      "type": "bridge",
      "bridge": "cni0",
      "isDefaultGateway": true,
      "hairpinMode": true,
      "ipam": {"type": "host-local", "subnet": "$(pod_subnet_of "$NODE")"}
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
EOF
}
