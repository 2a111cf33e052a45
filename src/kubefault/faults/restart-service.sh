# shellcheck shell=bash

prepare() {
    [[ $(unit_property "$UNIT" ActiveState) != inactive ]] || fail "$UNIT is not running"
    unit_property "$UNIT" InvocationID >"$STATE/invocation"
}

inject() {
    set_kill_mode "$UNIT" "$KILL_MODE"
    # A service that never comes back is a finding for the checks, not a failure to inject.
    systemctl restart --no-block -- "$UNIT"
    wait_until 120 landed >/dev/null || fail "$UNIT did not restart"
    wait_until 30 systemctl is-active --quiet -- "$UNIT" || note "$UNIT is not active yet"
    reset_kill_mode "$UNIT"
}

landed() {
    local now
    now=$(unit_property "$UNIT" InvocationID) || exit 2
    echo "$UNIT is at invocation $now"
    [[ -n $now && $now != "$(<"$STATE/invocation")" ]]
}
