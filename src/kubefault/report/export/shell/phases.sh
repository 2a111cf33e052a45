# shellcheck shell=bash
# A reboot ends the script, so it is run once for each phase. Without one, it goes straight on.

# start_phase [OPTION...], or start_phase --phase NUMBER FOLDER
start_phase() {
    if [[ ${1:-} != --phase ]]; then
        start "$@"
        steps
        return
    fi
    local saved=${3:-}/phase.${2:-}
    [[ -O $saved ]] || cannot_tell "there is no phase ${2:-} to go on with in ${3:-}"
    # shellcheck source=/dev/null
    source "$saved"
    phase "$REBOOTED_BY" landed || cannot_tell "the node has not rebooted yet, or not as it should"
    rm "$saved"
    trap finish EXIT
    trap 'exit 125' INT TERM HUP
    rm -rf "$SEEN"
    mv "$WORK/seen" "$SEEN" || cannot_tell "what was seen before the reboot is lost"
    find_kubernetes
    follow_named_objects
    go_on_looking "$BOOT"
    "steps_$2"
}

# note_reboot BOOT: it has ended, and its journal may be incomplete.
note_reboot() {
    local window
    disturb
    for window in "$SEEN"/*."$TARGET".boots; do
        [[ ! -e $window ]] || echo "${1//-/}" >>"$window"
    done
}

# go_on_looking BOOT: nothing was seen between the end of that boot and now.
go_on_looking() {
    local watched
    note_reboot "$1"
    for watched in "$SEEN"/*/pid; do
        [[ -e $watched ]] || continue
        echo "$GAP" >>"${watched%/pid}/answers"
        keep_looking "$(basename "${watched%/pid}")"
    done
}

# reboot_into PHASE NUMBER FAULT CONTROL_SECONDS [VARIABLE=VALUE...]
reboot_into() {
    if ! arm "${@:2}"; then
        "steps_$1"
        return
    fi
    # The last phase cannot wait for another reboot, which is the only undo.
    rm -f "$WORK/fault.$2/active"
    REBOOTED_BY=$2 BOOT=$(tr -d - </proc/sys/kernel/random/boot_id)
    declare -p CONTROL SHOWED MISSING OTHERS DOUBTS UNDO WORK SEEN IMAGE REBOOTED_BY BOOT "${!NODE@}" ${SSH:+SSH} |
        sed 's/^declare /&-g /' >"$WORK/phase.$1"
    cp -a "$SEEN" "$WORK/seen"
    # Only these: a power cut is meant to lose what others have not written out.
    find "$0" "$WORK" -type f,d,l -exec sync {} +
    phase "$2" inject || cannot_tell "$3 failed"
    trap - EXIT
    jobs -p | xargs -r kill 2>/dev/null
    say "the node reboots now; then run: $0 --phase $1 $WORK"
    exit 125
}
