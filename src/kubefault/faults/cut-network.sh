# shellcheck shell=bash
# Packets are dropped, not refused. The host reaches a node by other addresses, and is not cut off.

prepare() {
    if [[ $PEER == api ]]; then
        echo "127.0.0.1/$API_PORT" >"$STATE/probe"
        echo "OUTPUT -p tcp --dport $API_PORT" >"$STATE/rules"
    else
        other_nodes >"$STATE/nodes"
        [[ -s $STATE/nodes ]] || fail "the lab has no other node"
        echo "$(head -n 1 "$STATE/nodes")/22" >"$STATE/probe"
        rules_for_nodes >"$STATE/rules"
    fi
}

inject() {
    change_rules --insert
}

landed() {
    timeout 3 bash -c ": </dev/tcp/$(<"$STATE/probe")" 2>/dev/null
    if (($? == 124)); then
        echo "$(<"$STATE/probe") gave no answer in 3 s"
    else
        echo "$(<"$STATE/probe") answers"
        return 1
    fi
}

undo() {
    change_rules --delete
}

# Each node, and the pods that are routed through it.
rules_for_nodes() {
    local node network
    while read -r node; do
        for network in "$node" $(ip route show via "$node" | cut -d' ' -f1); do
            echo "PREROUTING --source $network"
            echo "POSTROUTING --destination $network"
        done
    done <"$STATE/nodes"
}

# In the mangle table, where kube-proxy does not put its own rules first.
change_rules() {
    local rule status=0
    while read -ra rule; do
        iptables --wait --table mangle "$1" "${rule[@]}" --jump DROP || status=$?
    done <"$STATE/rules"
    return $status
}
