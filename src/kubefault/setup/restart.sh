# shellcheck shell=bash
# After the last step: restarts what has new settings, and fails in its own words if it refuses them.

invocation_of() {
    systemctl show --value -p InvocationID "$1"
}

fail_with() {
    printf '%s\n' "$@" >&2
    exit 1
}

restart_runtime() {
    local said since=$EPOCHSECONDS deadline=$((SECONDS + 300))
    systemctl restart "$RUNTIME_UNIT" || fail_with "$(own_words _SYSTEMD_UNIT="$RUNTIME_UNIT")"
    # A snap's unit counts as started before the runtime has read its settings.
    until eval "$RUNTIME_LIST" &>/dev/null; do
        ! said=$(unit_crash_loop "$RUNTIME_UNIT" "$since") || fail_with "$said"
        ((SECONDS < deadline)) || die "the runtime has not answered after 300 s"
        sleep 1
    done
    journalctl --sync
    ! said=$(runtime_complaint _SYSTEMD_INVOCATION_ID="$(invocation_of "$RUNTIME_UNIT")") || fail_with "$said"
}

restart_kubelet() {
    local invocation said deadline=$((SECONDS + 300))
    systemctl stop "$KUBELET_UNIT"
    # Each names its policy, and the kubelet does not start under another.
    rm -f "$KUBELET_ROOT"/{cpu,memory}_manager_state
    systemctl start "$KUBELET_UNIT"
    invocation=$(invocation_of "$KUBELET_UNIT")
    until [[ $said == *'Started kubelet'* ]]; do
        ((SECONDS < deadline)) || die "the kubelet has not started after 300 s"
        sleep 2
        if [[ $(invocation_of "$KUBELET_UNIT") != "$invocation" ]] || ! systemctl is-active -q "$KUBELET_UNIT"; then
            fail_with "$(own_words _SYSTEMD_INVOCATION_ID="$invocation")"
        fi
        said=$(journalctl -q -o cat _SYSTEMD_INVOCATION_ID="$invocation")
        # The kubelet itself goes on without what it does not know.
        if [[ $said =~ (strict\ decoding\ error[^$'\n']*) ]]; then
            said=${BASH_REMATCH[1]%\"}
            fail_with "kubelet_config: ${said//\\/}"
        fi
    done
}

is_due() {
    [[ -e ${INPUTS%/*}/restart-$1 ]]
}

if is_due runtime && ! is_due runtime-last; then restart_runtime; fi
if is_due kubelet; then restart_kubelet; fi
if is_due runtime-last; then restart_runtime; fi
