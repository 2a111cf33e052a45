# shellcheck shell=bash
# The registry is left alone. The kernel counts what each connection has got, and then steps in.

prepare() {
    systemctl is-active --quiet docker-registry.service || fail "this needs \`lab: {addons: [registry]}\`"
}

inject() {
    rule --insert
}

landed() {
    rule --check 2>/dev/null || { echo "pulls are undisturbed" && return 1; }
    echo "pulls $MODE after $AFTER bytes"
}

witness() {
    local packets
    packets=$(iptables --wait --list -nvx | awk -v mark="/* $STATE */" 'index($0, mark) {print $1}')
    ((packets > 0)) || { echo "no pull has got as far as $AFTER bytes" && return 1; }
    echo "$packets packets of pulls have met the fault"
}

undo() {
    rule --delete
}

# A stalled server still acknowledges, so only packets with data are held back.
rule() {
    local own=(OUTPUT -p tcp --sport 5000 -m length --length 100: --jump DROP)
    [[ $MODE == stall ]] || own=(INPUT -p tcp --dport 5000 --jump REJECT --reject-with tcp-reset)
    iptables --wait "$1" "${own[@]}" -m comment --comment "$STATE" \
        -m connbytes --connbytes "$AFTER:" --connbytes-dir reply --connbytes-mode bytes
}
