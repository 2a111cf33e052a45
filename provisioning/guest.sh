#!/bin/bash
# Gives a guest its place in the lab: a name, a private address, and settings fit for testing.
set -euo pipefail
cd "$(dirname "$0")"
source lib/common.sh
source lib/downloads.sh

name_nodes() {
    local peer
    echo "node$NODE" >/etc/hostname
    hostname "node$NODE"
    # cloud-init has done its work, and would put the old names back at the next boot.
    [[ ! -d /etc/cloud ]] || touch /etc/cloud/cloud-init.disabled
    sed -i '/ node[0-9]*$/d' /etc/hosts
    for peer in $(seq "$NODES"); do
        echo "$(address_of "$peer") node$peer" >>/etc/hosts
    done
}

# Providers give the private interface this MAC address, because its name varies.
private_network() {
    local peer
    printf '[Match]\nMACAddress=52:54:00:4b:46:%02x\n' "$NODE"
    printf '[Network]\nAddress=%s/24\nLinkLocalAddressing=no\nIPv6AcceptRA=no\n' "$NODE_IP"
    for peer in $(seq "$NODES"); do
        ((peer == NODE)) ||
            printf '[Route]\nDestination=%s\nGateway=%s\n' "$(pod_subnet_of "$peer")" "$(address_of "$peer")"
    done
}

has_address() {
    [[ -n $(ip -o address show to "$NODE_IP") ]]
}

admit_root() {
    local keys=/home/${SUDO_USER:-}/.ssh/authorized_keys
    [[ ! -e $keys ]] || install -Dm600 "$keys" /root/.ssh/authorized_keys
    # Samplers share one connection, and would fill the journal with their sessions.
    if updated /etc/ssh/sshd_config.d/00-kubefault.conf <<<$'MaxSessions 64\nLogLevel ERROR'; then
        systemctl try-reload-or-restart ssh.service
    fi
}

# The journal is evidence: no line may be dropped.
keep_the_journal() {
    local settings=$'[Journal]\nStorage=persistent\nRateLimitBurst=0'
    if updated /etc/systemd/journald.conf.d/kubefault.conf <<<"$settings"; then
        systemctl restart systemd-journald.service
        journalctl --flush
    fi
}

# They would all fire when the clock is stepped after a restore.
stop_timers() {
    systemctl list-units --type=timer --state=active --plain --no-legend | cut -d' ' -f1 |
        xargs -r systemctl mask --now
}

# The lab sets the clock, and a scenario may step it. A time service would step it again unasked.
stop_timekeepers() {
    local unit
    for unit in systemd-timesyncd chrony ntpsec ntp; do
        ! systemctl is-enabled --quiet "$unit.service" 2>/dev/null || systemctl mask --now "$unit.service"
    done
}

name_nodes
if private_network | updated /etc/systemd/network/05-kubefault.network; then
    networkctl reload
fi
admit_root
keep_the_journal
stop_timers
stop_timekeepers
# An image may come with snaps of its own, whichever distro follows.
! systemctl is-active --quiet snapd.socket || hold_snap_refreshes
# The disk may be larger than the image that it was made from.
[[ -z ${KUBEFAULT_DISK:-} ]] || /usr/lib/systemd/systemd-growfs /
swapoff -a
[[ ! -e /etc/fstab ]] || sed -i '/\sswap\s/d' /etc/fstab
wait_until 60 has_address
