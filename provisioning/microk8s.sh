#!/bin/bash
# Makes a guest a MicroK8s node. The others join node1 as workers.
# shellcheck disable=SC2016 # MicroK8s expands the variables in its args/ itself
set -euo pipefail
cd "$(dirname "$0")"
source lib/common.sh
source lib/downloads.sh
source containerd/runtime.sh

data=/var/snap/microk8s/current
microk8s=/snap/bin/microk8s
RUNTIME_SOCKET=/var/snap/microk8s/common/run/containerd.sock

# What `snap download` wrote: MicroK8s, its base and snapd, each with its assertion.
install_handed_in() {
    local file
    for file in "$PAYLOAD"/snaps/*.assert; do
        snap ack "$file"
    done
    for file in "$PAYLOAD"/snaps/{snapd,core}*.snap; do
        [[ ! -e $file ]] || snap install "$file"
    done
    snap install --classic "$PAYLOAD"/snaps/microk8s*.snap
}

install_snap() {
    local wanted=${KUBEFAULT_MICROK8S:-1.$MINOR/stable}
    if [[ -d $PAYLOAD/snaps ]]; then
        install_handed_in
    elif [[ $wanted =~ ^[0-9]+$ ]]; then
        snap install microk8s --classic --revision="$wanted"
    else
        snap install microk8s --classic --channel="$wanted"
    fi
}

# Copies, because a refresh takes the snap's own away. Not its wrappers: on a worker, they exit 0
# without acting. The snap file is what a refresh installs again, unless it names another source.
copy_out_of_the_snap() {
    install -m755 /snap/microk8s/current/bin/ctr /usr/local/bin/
    ((NODE > 1)) || install -m755 /snap/microk8s/current/kubectl /usr/local/bin/
    install -Dm644 "/var/lib/snapd/snaps/microk8s_$(readlink /snap/microk8s/current).snap" \
        /var/lib/kubefault/microk8s.snap
}

adjust() {
    local variable template=$data/args/containerd-template.toml
    mkdir -p "$data/manifests"
    # A worker takes these flags from node1, with its own address.
    ensure_line "$data/args/kubelet" "--node-ip=$NODE_IP"
    ensure_line "$data/args/kubelet" '--pod-manifest-path=${SNAP_DATA}/manifests'
    ensure_line "$data/args/kube-apiserver" "--advertise-address=$NODE_IP"
    ensure_line "$data/args/kube-apiserver" --watch-cache=false
    # Otherwise any change of address deletes every container.
    touch "$data/var/lock/no-cert-reissue"
    for variable in $(proxy_variables); do
        ensure_line "$data/args/containerd-env" "$variable"
    done
    write_registry_mirror "$data/args/certs.d"
    grep -q SystemdCgroup "$template" || cat >>"$template" <<EOF

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = false
EOF
    snap restart microk8s
}

# rolled_out KIND/NAME
rolled_out() {
    /snap/microk8s/current/kubectl --kubeconfig "$data/credentials/client.config" -n kube-system \
        rollout status --timeout 30s "$1" &>/dev/null
}

# The snap applies its CNI and its DNS add-on some time after it has started.
await_addons() {
    wait_until 900 rolled_out daemonset/calico-node
    if grep -qs 'name: dns' /var/snap/microk8s/common/etc/launcher/*; then
        wait_until 900 rolled_out deployment/coredns
    fi
}

# If cpuset is missing and this file is too, kubelite writes it and restarts the snap. An install
# on a kernel before 6.1 may need that repair, so it is turned off only once pods run.
turn_off_the_repair() {
    local file=/etc/systemd/system/snap.microk8s.daemon-kubelite.service.d/delegate.conf
    [[ ! -e $file ]] || return 0
    updated "$file" <<<'# Empty, so that MicroK8s does not repair a fault.'
    systemctl daemon-reload
}

ensure_packages "${TOOLS[@]}"
start_snapd
[[ -e $data ]] || install_snap
if [[ ! -e /var/lib/kubefault/microk8s.snap ]]; then
    adjust
    copy_out_of_the_snap
fi
import_images '*.tar' 'workload/*.tar'
if [[ ! -e $data/var/lock/clustered.lock ]]; then
    await_addons
    turn_off_the_repair
    if ((NODE == 1)); then
        use_kubeconfig "$data/credentials/client.config"
        ((NODES == 1)) || "$microk8s" add-node --token "$JOIN_TOKEN" --token-ttl 86400 >/dev/null
    else
        "$microk8s" join "$API_IP:25000/$JOIN_TOKEN" --worker --skip-verify
    fi
fi
