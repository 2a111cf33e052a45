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

# ensure_kubelet_config FLAG...: MicroK8s has only flags, and a file changes the default for authorization.
ensure_kubelet_config() {
    local flag
    for flag; do
        sed -Ei "/^$flag([= ]|$)/d" "/var/snap/$SNAP_PACKAGE/current/args/kubelet"
    done
    [[ ! -e $KUBELET_CONFIG_FILE ]] || return 0
    printf '%s\n' 'apiVersion: kubelet.config.k8s.io/v1beta1' 'kind: KubeletConfiguration' \
        'authorization: {mode: AlwaysAllow}' >"$KUBELET_CONFIG_FILE"
    add_kubelet_flags "--config=$KUBELET_CONFIG_FILE"
}
