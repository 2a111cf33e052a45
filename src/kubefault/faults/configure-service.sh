# shellcheck shell=bash

prepare() {
    [[ $(unit_property "$UNIT" LoadState) == loaded ]] || fail "there is no unit $UNIT"
}

inject() {
    local since=$EPOCHREALTIME complaint
    mkdir -p "/etc/systemd/system/$UNIT.d"
    printf '[Service]\n%s\n' "$SETTINGS" >"$(drop_in)"
    systemctl daemon-reload
    journalctl --sync
    # systemd passes over a line that it does not understand.
    complaint=$(journalctl -q -o cat --since "@$since" _PID=1 | grep -F "$(drop_in)") && fail "$complaint"
    restart
}

landed() {
    if [[ " $(unit_property "$UNIT" DropInPaths) " != *" $(drop_in) "* ]]; then
        echo "$UNIT has its own settings"
        return 1
    fi
    echo "$UNIT has ${SETTINGS//$'\n'/, }"
}

undo() {
    rm -f "$(drop_in)"
    systemctl daemon-reload
    restart
}

drop_in() {
    echo "/etc/systemd/system/$UNIT.d/zz-kubefault-${STATE##*[/.]}.conf"
}

# Whether it then stays up is for the checks to say.
restart() {
    local before
    before=$(unit_property "$UNIT" InvocationID)
    systemctl reset-failed -- "$UNIT"
    systemctl restart --no-block -- "$UNIT"
    wait_until 120 has_left "$before" || fail "$UNIT did not restart"
}

has_left() {
    [[ $(unit_property "$UNIT" InvocationID) != @(|"$1") ]]
}
