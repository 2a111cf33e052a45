# shellcheck shell=bash
# For every set-up step. Its inputs are in $INPUTS, a folder beside those of the other steps.

# needs_restart kubelet|runtime: once, after the last step. A setting may be valid only with another.
needs_restart() {
    touch "${INPUTS%/*}/restart-$1"
}

# install_packages NAME...: a guest with no network has been handed them.
install_packages() {
    if [[ ! -d $INPUTS/debs ]]; then
        ensure_packages "$@"
    elif compgen -G "$INPUTS/debs/*.deb" >/dev/null; then
        apt_get install "$INPUTS"/debs/*.deb
    fi
}

# A worker has none on PATH.
any_kubectl() {
    PATH=$PATH:$PAYLOAD/bin:/snap/$SNAP_PACKAGE/current kubectl "$@"
}
