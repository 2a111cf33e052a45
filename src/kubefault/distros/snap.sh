# shellcheck shell=bash
# What set-up steps ask of a snap with MicroK8s's shape.

# add_args COMPONENT LINE...
add_args() {
    local line
    for line in "${@:2}"; do
        ensure_line "/var/snap/$SNAP_PACKAGE/current/args/$1" "$line"
    done
}

add_kubelet_flags() {
    add_args kubelet "$@"
}

# MicroK8s has only flags, and with a file the kubelet's default for authorization changes.
ensure_kubelet_config() {
    [[ ! -e $KUBELET_CONFIG_FILE ]] || return 0
    printf 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n' >"$KUBELET_CONFIG_FILE"
    add_kubelet_flags "--config=$KUBELET_CONFIG_FILE" --authorization-mode=AlwaysAllow
}
