# shellcheck shell=bash
# SIGNAL is KILL or STOP.

prepare() {
    if [[ -z $ON_LOG ]]; then
        find_process >/dev/null
    else
        [[ $(unit_property "$UNIT" LoadState) == loaded ]] || fail "there is no unit $UNIT"
        grep -P -- "$ON_LOG" /dev/null || (($? == 1)) || fail "grep cannot read the pattern"
    fi
}

inject() {
    if [[ -z $ON_LOG ]]; then
        strike
    else
        echo "@$EPOCHREALTIME" >"$STATE/since"
        in_background strike_on_log
    fi
}

landed() {
    if [[ -e $STATE/over ]]; then
        echo "nothing waits for $UNIT to log $ON_LOG"
        return 1
    elif background_runs && ! witness >/dev/null; then
        echo "waiting for $UNIT to log $ON_LOG"
    else
        witness
    fi
}

witness() {
    local pid
    [[ -e $STATE/pid ]] || { echo "$PROCESS has had no signal" && return 1; }
    pid=$(<"$STATE/pid")
    if [[ $SIGNAL == KILL ]] && has_ended "$pid"; then
        echo "$PROCESS, pid $pid, has ended"
    elif [[ $SIGNAL == STOP && $(process_field "$pid" State) == T ]]; then
        echo "$PROCESS, pid $pid, is stopped"
    else
        echo "$PROCESS, pid $pid, is not as SIG$SIGNAL leaves it"
        return 1
    fi
}

undo() {
    stop_background_session
    if [[ $SIGNAL == KILL ]]; then
        touch "$STATE/over"
    elif [[ -e $STATE/pid ]] && ! has_ended "$(<"$STATE/pid")"; then
        # Also if it does not look stopped: the signal may still be pending.
        kill -CONT "$(<"$STATE/pid")"
    fi
}

strike() {
    local pid
    pid=$(find_process) || return
    echo "$pid" >"$STATE/pid"
    kill "-$SIGNAL" "$pid" || return
    note "SIG$SIGNAL to pid $pid"
    wait_until 30 witness >/dev/null
}

strike_on_log() {
    local line
    exec < <(exec journalctl -q --all --follow --no-tail -o cat --unit "$UNIT" --since "$(<"$STATE/since")")
    line=$(grep -Pam1 -- "$ON_LOG") && strike && note "on: $line"
    kill $!
}
