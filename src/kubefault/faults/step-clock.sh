# shellcheck shell=bash

prepare() {
    boot_time >"$STATE/boot-time"
    cat /proc/sys/kernel/random/boot_id >"$STATE/boot"
    local unit
    for unit in systemd-timesyncd chrony ntpsec; do
        ! systemctl is-active --quiet "$unit.service" || echo "$unit.service"
    done >"$STATE/timekeepers"
}

inject() {
    xargs -r systemctl stop <"$STATE/timekeepers"
    step_to "$BY"
}

landed() {
    local moved=$((($(boot_time) - $(<"$STATE/boot-time")) / 100))
    echo "the clock has moved by $moved s"
    (((moved - BY) ** 2 <= 4))
}

undo() {
    [[ $(</proc/sys/kernel/random/boot_id) == "$(<"$STATE/boot")" ]] || fail "the node has rebooted since"
    step_to 0
    xargs -r systemctl start <"$STATE/timekeepers"
}

# In hundredths of a second. Nothing but a step of the clock moves it.
boot_time() {
    local uptime
    read -r uptime _ </proc/uptime
    echo $((${EPOCHREALTIME//[!0-9]/} / 10000 - 10#${uptime/./}))
}

# step_to SECONDS: that far ahead of the time that the node would have had.
step_to() {
    local ahead=$(($(boot_time) - $(<"$STATE/boot-time")))
    date --set="$(printf '%+.2f' "$(($1 * 100 - ahead))e-2") seconds" >/dev/null
}
