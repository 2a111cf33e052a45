# shellcheck shell=bash
# shellcheck disable=SC2015 # `a && b || cannot_tell` is meant: either failure ends the run
# Holding a process at a moment of its work, for a fault to strike, while the steps go on.

# set_trap NUMBER NAME STRIKE VARIABLE=VALUE...: the function STRIKE gets the held process's ID.
set_trap() {
    local trap=$WORK/trap.$1 pid
    mkdir "$trap" && echo "$TARGET" >"$trap/node"
    { printf 'export %q\n' "STATE=$SEEN.trap.$1" "TRAP=$(<"$WORK/trap.pl")" "${@:4}" && cat "$WORK/trap.sh" && echo '"$@"'; } |
        send put "$trap/run" 644
    echo "$1" >"$SEEN/${2//\//%}.trap"
    # In memory, so that no process ID in it outlives a reboot.
    on_exit on "$TARGET" there rm -rf "$SEEN.trap.$1"
    on_exit undo "$1"
    on_exit disarm "$1"
    {
        pid=$(at_trap "$1" await) || { echo "$pid" >&2 && exit; }
        trap '[[ ! -e $trap/striking ]] || mv "$trap/striking" "$trap/failed"' EXIT
        begin_acting "$1"
        say "$2: pid $pid is held"
        on node1 "$3" "$pid"
    } &
    retry 300 has_armed_or_ended "$1" $! || cannot_tell "the trap was not armed"
    at_trap "$1" is_armed || cannot_tell "the trap could not be set"
}

has_armed_or_ended() {
    at_trap "$1" is_armed >/dev/null || [[ ! -e /proc/$2 ]]
}

# at_trap NUMBER PHASE
at_trap() {
    on "$(<"$WORK/trap.$1/node")" there bash "$WORK/trap.$1/run" "$2"
}

# begin_acting NUMBER: until end_acting, not even the script's end stops this half-way.
begin_acting() {
    trap : TERM
    : >"$WORK/trap.$1/striking"
}

end_acting() {
    trap - TERM
    rm "$WORK/trap.$1/striking"
}

# struck NUMBER
struck() {
    looks_so_far >"$SEEN/struck.$1"
    end_acting "$1"
}

# undo_after NUMBER SECONDS
undo_after() {
    sleep "$2"
    [[ -e $WORK/fault.$1/active ]] || return 0
    begin_acting "$1"
    undo "$1" && end_acting "$1"
}

# has_struck NAME: of traps with one name, the latest counts.
has_struck() {
    local latest=$SEEN/${1//\//%}.trap
    [[ -e $latest ]] || { unknowable "no trap is called $1"; return; }
    [[ -e $SEEN/struck.$(<"$latest") ]]
}

# Before a step, as in the lab: waits for a strike that is under way.
settle_traps() {
    retry 1800 no_trap_is striking || cannot_tell "a strike has not ended"
    no_trap_is failed || cannot_tell "the fault of a trap is unproven"
}

no_trap_is() {
    ! compgen -G "$WORK/trap.*/$1" >/dev/null
}

looks_so_far() {
    grep -h --exclude="*/$SIGNATURE/answers" '' "$SEEN"/*/answers 2>/dev/null | grep -c ''
}

# A fault that came after the last check has been looked at by none.
ensure_strikes_were_seen() {
    local folder strike
    settle_traps
    for folder in "$WORK"/trap.*/; do
        [[ -d $folder ]] || continue
        strike=${folder%/} strike=$SEEN/struck.${strike##*.}
        [[ -e $strike ]] && (($(<"$strike") < $(looks_so_far))) ||
            cannot_tell "the trap of step ${strike##*.} had not struck by the last check"
    done
}

# disarm NUMBER: fails if the trap was never sprung, for then the run says nothing.
disarm() {
    [[ -d $WORK/trap.$1 ]] || return 0 # its round was not run
    at_trap "$1" disarm
    retry 1800 test ! -e "$WORK/trap.$1/striking"
    [[ ! -e $SEEN/struck.$1 || -e $WORK/trap.$1/failed ]] || return 0
    at_trap "$1" let_go
    echo "the trap of step $1 was never sprung, or its fault is unproven" >&2
    return 1
}
