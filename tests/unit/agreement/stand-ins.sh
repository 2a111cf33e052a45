# shellcheck shell=bash
# shellcheck disable=SC2034 # the script's own functions read these variables
# Goes after a script's definitions, in place of `start`. Time passes only in `sleep`.
CONTROL=false UNDO=() FOLLOWED=() WATCHED=()
export MOMENT=0
unpack
# shellcheck disable=SC2016
echo 'cat "$WORLD/$MOMENT/processes"' >"$WORK/processes.sh"

ps() { :; }
pgrep() { :; }
ctr() { :; }
findmnt() { awk -v columns="$2" '{ print (columns == "TARGET" ? "" : $3 " ") $5 }' "$WORLD/$MOMENT/mountinfo"; }
boot_id() { echo "$ASKED"; }
export -f ps pgrep ctr findmnt

write_as_the_background_would() {
    [[ ! -d $WORLD/$MOMENT/seen ]] || cp -R "$WORLD/$MOMENT/seen/." "$SEEN"
}

write_as_the_background_would
find_kubernetes
find_nodes

if [[ -z ${IN_REAL_TIME:-} ]]; then
    unset SECONDS
    SECONDS=0

    follow() {
        FOLLOWED+=("$1")
        log_versions "$1"
    }

    keep_looking() {
        WATCHED+=("$1")
    }

    sleep() {
        local each
        # Once nothing more happens, a wait need not be gone through second by second.
        SECONDS=$((SECONDS + (MOMENT < LAST_MOMENT ? 1 : 30)))
        [[ -e $WORLD/$((MOMENT + 1)) ]] || return 0
        MOMENT=$((MOMENT + 1))
        write_as_the_background_would
        for each in "${FOLLOWED[@]}"; do log_versions "$each"; done
        for each in "${WATCHED[@]}"; do [[ $each != "$SIGNATURE" ]] || look "$each"; done
    }
fi

the_fault() {
    disturb
    sleep 1
}
