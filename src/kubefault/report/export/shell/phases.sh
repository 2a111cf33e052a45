# shellcheck shell=bash
# A reboot ends the script, so it is run once for each phase. Without one, it goes straight on.

# start_phase [OPTION...], or start_phase --phase NUMBER FOLDER
start_phase() {
    if [[ ${1:-} != --phase ]]; then
        start "$@"
        steps
        return
    fi
    local saved=${3:-}/phase.${2:-} watcher
    [[ -O $saved ]] || cannot_tell "there is no phase ${2:-} to go on with in ${3:-}"
    # shellcheck source=/dev/null
    source "$saved"
    phase "$REBOOTED_BY" landed || cannot_tell "the node has not rebooted yet, or not as it should"
    rm "$saved"
    trap finish EXIT
    trap 'exit 125' INT TERM HUP
    find_kubernetes
    for watcher in "$WORK"/*.pid; do
        [[ ! -e $watcher || -e ${watcher%.pid}.stop ]] || watch_from_now "$(basename "$watcher" .pid)"
    done
    "steps_$2"
}

# reboot_into PHASE NUMBER FAULT CONTROL_SECONDS [VARIABLE=VALUE...]
reboot_into() {
    if ! arm "${@:2}"; then
        "steps_$1"
        return
    fi
    # The last phase cannot wait for another reboot, which is the only undo.
    rm -f "$WORK/fault.$2/active"
    REBOOTED_BY=$2
    declare -p CONTROL SHOWED DOUBTS UNDO WORK IMAGE REBOOTED_BY | sed 's/^declare /&-g /' >"$WORK/phase.$1"
    sync "$0"
    phase "$2" inject || cannot_tell "$3 failed"
    trap - EXIT
    jobs -p | xargs -r kill 2>/dev/null
    say "the node reboots now; then run: $0 --phase $1 $WORK"
    exit 125
}
