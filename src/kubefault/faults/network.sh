# shellcheck shell=bash
# A node's peers, and a pod's network.

other_nodes() {
    awk -v self="$HOSTNAME" '$2 ~ /^node[0-9]+$/ && $2 != self {print $1}' /etc/hosts
}

# pod_netns UID: its name, or nothing for a pod on the node's own network.
pod_netns() {
    local cgroup pid
    cgroup=$(pod_cgroup "$1") || return
    read -r pid < <(cat "$cgroup"/*/cgroup.procs) || fail "the pod has no process"
    ip netns identify "$pid" | grep . || true
}
