# shellcheck shell=bash
# Holding a process at a moment of its work, for a fault to strike, while the steps go on.

# set_trap NUMBER NAME STRIKE VARIABLE=VALUE...: the function STRIKE gets the held process's ID.
set_trap() {
    local trap=$WORK/trap.$1 pid
    mkdir "$trap" && echo "$TARGET" >"$trap/node"
    { printf 'export %q\n' "STATE=$trap/state" "TRAP=$(<"$WORK/trap.pl")" "${@:4}" && cat "$WORK/trap.sh" && echo '"$@"'; } |
        send put "$trap/run" 644
    rm -f "$SEEN/$2.struck"
    : >"$SEEN/$2.set"
    on_exit undo "$1"
    on_exit disarm "$1"
    {
        pid=$(at_trap "$1" await) || { echo "$pid" >&2 && exit; }
        trap 'rm -f "$trap/striking"' EXIT
        : >"$trap/striking"
        say "$2: pid $pid is held"
        "$3" "$pid"
    } &
    retry 300 is_armed_or_over "$1" $! || cannot_tell "the trap was not armed"
    at_trap "$1" is_armed || cannot_tell "the trap could not be set"
}

is_armed_or_over() {
    at_trap "$1" is_armed >/dev/null || [[ ! -e /proc/$2 ]]
}

# at_trap NUMBER PHASE
at_trap() {
    on "$(<"$WORK/trap.$1/node")" there bash "$WORK/trap.$1/run" "$2"
}

# struck NUMBER NAME
struck() {
    touch "$WORK/trap.$1/struck" "$SEEN/$2.struck"
    rm "$WORK/trap.$1/striking"
}

# has_struck NAME
has_struck() {
    [[ -e $SEEN/$1.set ]] || { unknowable "no trap is called $1"; return; }
    [[ -e $SEEN/$1.struck ]]
}

# disarm NUMBER: fails if the trap was never sprung, for then the run says nothing.
disarm() {
    at_trap "$1" disarm
    retry 30 test ! -e "$WORK/trap.$1/striking"
    [[ ! -e $WORK/trap.$1/struck ]] || return 0
    at_trap "$1" let_go
    echo "the trap of step $1 was never sprung" >&2
    return 1
}
