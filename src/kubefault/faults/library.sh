# shellcheck shell=bash
# Helpers for every fault's script. $STATE is a folder that is this injection's own.

fail() {
    echo "$*" >&2
    exit 2
}

# note TEXT: a line for the history, with the time at which it was written.
note() {
    printf '%s %s\n' "$EPOCHREALTIME" "$*" >>"$STATE/notes"
}

# wait_until SECONDS COMMAND...
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.3
    done
}

# in_background FUNCTION: runs until stop_background, and must keep up with a busy node.
in_background() {
    setsid nice -n -15 bash -c "$(declare -f); $1" </dev/null >>"$STATE/background.log" 2>&1 &
    echo $! >"$STATE/background.pid"
}

background_runs() {
    [[ -e $STATE/background.pid && -e /proc/$(<"$STATE/background.pid") ]]
}

stop_background() {
    if background_runs; then
        kill -KILL "$(<"$STATE/background.pid")"
    fi
    rm -f "$STATE/background.pid"
}

# With the programs that it has started.
stop_background_session() {
    ! background_runs || pkill -KILL --session "$(<"$STATE/background.pid")"
    rm -f "$STATE/background.pid"
}

unit_property() {
    systemctl show --value -p "$2" -- "$1"
}

# set_kill_mode UNIT MODE: until reset_kill_mode. An empty mode leaves the unit's own.
set_kill_mode() {
    [[ -n $2 && $(unit_property "$1" KillMode) != "$2" ]] || return 0
    mkdir -p "/run/systemd/system/$1.d"
    printf '[Service]\nKillMode=%s\n' "$2" >"/run/systemd/system/$1.d/zz-kubefault.conf"
    systemctl daemon-reload
    [[ $(unit_property "$1" KillMode) == "$2" ]] || fail "$1 did not take KillMode=$2"
}

reset_kill_mode() {
    [[ -e /run/systemd/system/$1.d/zz-kubefault.conf ]] || return 0
    rm "/run/systemd/system/$1.d/zz-kubefault.conf"
    systemctl daemon-reload
}

# pod_cgroup UID: the systemd driver spells a UID with underscores.
pod_cgroup() {
    local cgroup
    for cgroup in "$PODS_CGROUP"/{,*/}*pod{"$1","${1//-/_}".slice}/; do
        if [[ -d $cgroup ]]; then
            echo "${cgroup%/}"
            return
        fi
    done
    fail "the pod $1 has no cgroup"
}
