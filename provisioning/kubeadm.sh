#!/bin/bash
# Makes a guest a kubeadm node: `kubeadm init` on node1, and `kubeadm join` on the others.
set -euo pipefail
cd "$(dirname "$0")"
source lib/common.sh
source lib/downloads.sh
source lib/health.sh
source lib/network.sh
# shellcheck source=containerd/runtime.sh
source "${RUNTIME:-containerd}/runtime.sh"
source kubeadm/config.sh

KUBELET_UNIT=kubelet.service

install_kubernetes() {
    ensure_binaries kubelet kubeadm kubectl
    ln -sf "$PAYLOAD"/bin/{kubelet,kubeadm,kubectl} /usr/bin/
    install -Dm644 -t /usr/lib/systemd/system kubeadm/kubelet.service
    install -Dm644 -t /usr/lib/systemd/system/kubelet.service.d kubeadm/10-kubeadm.conf
}

# An etcd image that was handed in holds this system's own etcd, whatever kubeadm would choose.
own_etcd_tag() {
    [[ -e $PAYLOAD/images/kubeadm/etcd.tar ]] || return 0
    local tag
    tag=$(etcd --version | sed -n 's/^etcd Version: //p')-0
    tag_image registry.k8s.io/etcd:{lab,"$tag"}
    echo "$tag"
}

# The preflight checks want crictl and a registry. No scenario needs DNS, and CoreDNS is not cheap.
init() {
    import_images '*.tar' '*/*.tar'
    init_config "$(own_etcd_tag)" >/etc/kubeadm.yaml
    refuse_unknown_keys images list --config /etc/kubeadm.yaml
    watched kubeadm init --config /etc/kubeadm.yaml --skip-phases preflight,addon/coredns --skip-token-print
    use_kubeconfig /etc/kubernetes/admin.conf
}

join() {
    import_images '*.tar' 'workload/*.tar' kubeadm/kube-proxy.tar
    join_config >/etc/kubeadm.yaml
    refuse_unknown_keys migrate --old-config /etc/kubeadm.yaml
    watched kubeadm join --config /etc/kubeadm.yaml --skip-phases preflight
}

ensure_pod_network
ensure_runtime
install_kubernetes
write_cni_config /etc/cni/net.d
start_runtime /etc/cni/net.d
systemctl enable "$KUBELET_UNIT"
if [[ ! -e /etc/kubernetes/kubelet.conf ]]; then
    if ((NODE == 1)); then init; else join; fi
fi
