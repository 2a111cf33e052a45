# shellcheck shell=bash
# With netem. The host reaches a node by another interface, which is left alone.

prepare() {
    if [[ -n ${POD_UID:-} ]]; then
        pod_netns "$POD_UID" >"$STATE/netns"
        [[ -s $STATE/netns ]] || fail "the pod is on the node's network; leave \`pod\` out"
        echo eth0 >"$STATE/device"
    else
        : >"$STATE/netns"
        ip route get "$(other_nodes | head -n 1)" 2>/dev/null | grep -Po ' dev \K\S+' >"$STATE/device" ||
            fail "the lab has no other node; name a \`pod\`"
    fi
}

inject() {
    queue add root netem loss "$LOSS" ${DELAY:+delay "${DELAY}s"}
}

landed() {
    queue show root | grep netem || { echo "$(<"$STATE/device") loses and delays nothing" && return 1; }
}

witness() {
    local counts
    counts=$(queue show root 2>&1) || { echo "$counts" && return 1; }
    [[ $counts =~ ([0-9]+)\ pkt\ \(dropped\ ([0-9]+) ]] || exit 2
    echo "${BASH_REMATCH[1]} packets were sent, and ${BASH_REMATCH[2]} lost"
    [[ ${BASH_REMATCH[2]} != 0 || (-n $DELAY && ${BASH_REMATCH[1]} != 0) ]]
}

undo() {
    ! landed &>/dev/null || queue delete root
}

# queue VERB WORD...
queue() {
    local netns
    netns=$(<"$STATE/netns")
    tc ${netns:+-netns "$netns"} -statistics qdisc "$1" dev "$(<"$STATE/device")" "${@:2}"
}
