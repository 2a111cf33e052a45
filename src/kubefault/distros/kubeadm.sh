# shellcheck shell=bash
# What set-up steps ask of a kubeadm node.

# add_kubelet_flags FLAG...: systemd takes off quotes twice, as it reads the file and as it splits.
add_kubelet_flags() {
    local flag words='' file=/etc/default/kubelet
    for flag; do
        flag=${flag//\\/\\\\} flag=${flag//\'/\\\'}
        words+=" '$flag'"
    done
    words=${words//\\/\\\\} words=${words//\"/\\\"}
    # After those that the node has already, so that these win.
    words=$(sed -En "s/\r$//; s/^KUBELET_EXTRA_ARGS=(\"(.*)\"|'(.*)'|(.*))$/\2\3\4/p" $file 2>/dev/null | tail -n 1 || true)$words
    printf '\nKUBELET_EXTRA_ARGS="%s"\n' "$words" >>$file
}

# ensure_kubelet_config FLAG...
ensure_kubelet_config() {
    local flag
    [[ -e $KUBELET_CONFIG_FILE ]] || die "the kubelet has no $KUBELET_CONFIG_FILE"
    for flag; do
        sed -Ei "s/([\" ])$flag=[^\" ]*/\1/g" "$KUBELET_ROOT/kubeadm-flags.env"
    done
}
