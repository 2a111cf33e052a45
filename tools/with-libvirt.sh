#!/bin/bash
# Runs a command beside a libvirtd of its own. Its networks, files and processes are in namespaces,
# so nothing on the host changes, and nothing is left running. The cache must be filled first.
set -euo pipefail

state=${KUBEFAULT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kubefault}/libvirt
packages=(vagrant vagrant-libvirt libvirt-daemon-system libvirt-clients dnsmasq-base iptables iproute2)

enter_namespaces() {
    if ((EUID != 0)); then
        echo "${0##*/}: libvirt's networks need root" >&2
        exit 1
    fi
    if ! dpkg -s "${packages[@]}" &>/dev/null; then
        echo "${0##*/}: installing system packages: ${packages[*]}" >&2
        apt-get -q update
        DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends "${packages[@]}"
    fi
    exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" --inside "$@"
}

start_libvirtd() {
    local folder
    for folder in /etc/libvirt /var/{lib,log,cache}/libvirt; do
        mkdir -p "$state$folder" "$folder"
        mount --bind "$state$folder" "$folder"
    done
    mount -t tmpfs tmpfs /run
    # So that it lists this namespace's interfaces.
    mount -t sysfs sysfs /sys
    ip link set lo up
    cat >/etc/libvirt/qemu.conf <<EOF
security_driver = "none"
user = "root"
group = "root"
namespaces = []
cgroup_controllers = []
EOF
    virtlogd --daemon
    libvirtd --daemon
}

[[ ${1:-} == --inside ]] || enter_namespaces "$@"
shift
start_libvirtd
VAGRANT_HOME=$state/vagrant.d VAGRANT_DEFAULT_PROVIDER=libvirt "$@"
