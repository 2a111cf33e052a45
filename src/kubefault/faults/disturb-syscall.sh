# shellcheck shell=bash
# TAMPERING is in strace's terms, such as error=EIO.

prepare() {
    command -v strace >/dev/null || fail "the node has no strace"
    find_process >"$STATE/pid"
    [[ $(process_field "$(<"$STATE/pid")" TracerPid) == 0 ]] || fail "$PROCESS is traced already"
}

inject() {
    in_background tamper
    wait_until 60 has_attached_or_given_up
    background_runs || fail "$(<"$STATE/background.log")"
}

landed() {
    local pid
    pid=$(<"$STATE/pid")
    if background_runs && [[ $(process_field "$pid" TracerPid) == "$(<"$STATE/background.pid")" ]]; then
        echo "strace holds $PROCESS, pid $pid"
    elif [[ -e $STATE/background.pid ]] && has_ended "$pid"; then
        echo "strace held $PROCESS, pid $pid, to its end"
    else
        echo "$PROCESS, pid $pid, is not traced"
        return 1
    fi
}

witness() {
    grep -m1 -E '\((INJECTED|DELAYED)\)' "$STATE/calls" ||
        { echo "$PROCESS has finished no such call" && return 1; }
}

# Not SIGKILL: strace must put back a call that it is in the middle of changing.
undo() {
    ! background_runs || kill -TERM "$(<"$STATE/background.pid")"
    wait_until 60 has_let_go || fail "strace has not let go"
    rm -f "$STATE/background.pid"
}

tamper() {
    exec strace --follow-forks --detach-on=execve --interruptible=waiting --signal=none \
        --trace="$SYSCALL" --inject="$SYSCALL:$TAMPERING" ${FILE:+--trace-path="$FILE"} \
        --output="$STATE/calls" --attach="$(<"$STATE/pid")"
}

has_attached_or_given_up() {
    grep -qs attached "$STATE/background.log" || ! background_runs
}

has_let_go() {
    ! background_runs
}
