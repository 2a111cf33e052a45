# shellcheck shell=bash
# A trap for the process $TRAPPED. $TRAP is the Perl program that sets one on a function.

# Prints the ID of the process that it has stopped, or 0 for a line with no process to stop.
await() {
    mkdir -p "$STATE"
    echo $BASHPID >"$STATE/waiter"
    if [[ $POINT == journal ]]; then
        await_line
    else
        PROGRAM=$(program_of_trapped) || exit
        export PROGRAM
        exec perl <(echo "$TRAP")
    fi
}

await_line() {
    local since=@$EPOCHREALTIME source=(--unit "$UNIT") pid=0
    [[ $UNIT != kernel ]] || source=(_TRANSPORT=kernel + _TRANSPORT=audit)
    [[ $UNIT == kernel || $(unit_property "$UNIT" LoadState) == loaded ]] || fail "there is no unit $UNIT"
    grep -P -- "$PATTERN" /dev/null || (($? == 1)) || fail "grep cannot read the pattern"
    exec < <(exec journalctl -q --all --follow --no-tail -o cat --since "$since" "${source[@]}")
    echo $! >"$STATE/waiter"
    echo "a line of $UNIT" >"$STATE/armed"
    grep -Pqa -- "$PATTERN" || { echo "$UNIT has logged no line that matches $PATTERN" && return 1; }
    if [[ -n $TRAPPED && $TRAPPED != shim ]] && pid=$(PROCESS=$TRAPPED find_process 2>/dev/null); then
        kill -STOP "$pid"
        echo "$pid" >"$STATE/held"
    fi
    disarm
    echo "${pid:-0}"
}

is_armed() {
    cat "$STATE/armed" 2>/dev/null
}

disarm() {
    [[ ! -e $STATE/waiter ]] || kill "$(<"$STATE/waiter")" 2>/dev/null
    rm -f "$STATE/waiter"
}

let_go() {
    [[ ! -e $STATE/held ]] || kill -CONT "$(<"$STATE/held")" 2>/dev/null
    rm -f "$STATE/held"
}
