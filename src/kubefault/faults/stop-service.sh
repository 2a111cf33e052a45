# shellcheck shell=bash

prepare() {
    [[ $(unit_property "$UNIT" ActiveState) != inactive ]] || fail "$UNIT is not running"
}

inject() {
    set_kill_mode "$UNIT" "$KILL_MODE"
    systemctl stop -- "$UNIT"
    reset_kill_mode "$UNIT"
}

landed() {
    local state
    state=$(unit_property "$UNIT" ActiveState) || exit 2
    echo "$UNIT is $state"
    [[ $state == inactive || $state == failed ]]
}

# Whether it then stays up is for the checks to say.
undo() {
    reset_kill_mode "$UNIT"
    systemctl start --no-block -- "$UNIT"
    wait_until 60 was_started || fail "systemd has not started $UNIT"
}

was_started() {
    ! landed >/dev/null
}
