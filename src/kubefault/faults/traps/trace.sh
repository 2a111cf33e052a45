# shellcheck shell=bash
# A trace of the process $TRAPPED. $TRACE is the Perl program that takes it.

start() {
    mkdir -p "$STATE"
    PROGRAM=$(program_of_trapped) || exit
    export PROGRAM
    in_background trace
    wait_until 600 is_done armed
    background_runs || fail "$(<"$STATE/background.log")"
}

# The calls since the start, or since the part before.
part() {
    kill -USR1 "$(<"$STATE/armed")"
    wait_until 600 is_done "part-$PART"
    gzip -1 <"$STATE/part-$PART" | base64
    background_runs || fail "$(<"$STATE/background.log")"
}

trace() {
    ulimit -n 8192
    exec perl <(echo "$TRACE")
}

is_done() {
    [[ -e $STATE/$1 ]] || ! background_runs
}
