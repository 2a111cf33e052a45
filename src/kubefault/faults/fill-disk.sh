# shellcheck shell=bash

prepare() {
    [[ -d $FOLDER ]] || fail "there is no folder $FOLDER"
}

inject() {
    keep_state_in_memory
    mkdir -- "$(hoard)"
    : >"$(hoard)/rest"
    if [[ $OF == blocks ]]; then
        # Quick, and it writes nothing; but it may stop short, or not be supported.
        fallocate --length $(($(stat -f -c '%f * %S' -- "$FOLDER"))) "$(hoard)/most" 2>/dev/null || true
    fi
    take_the_rest
    in_background keep_full
}

# Others free a little now and then, which keep_full takes within a second.
landed() {
    if { background_runs && wait_until 3 is_full; } || is_full; then
        echo "root cannot write 1 MiB to $FOLDER: No space left on device"
    else
        echo "$FOLDER has room"
        return 1
    fi
}

undo() {
    stop_background_session
    rm -rf -- "$(hoard)"
    put_state_back
}

hoard() {
    echo "$FOLDER/.kubefault-$OF"
}

is_full() {
    local said
    said=$(LC_ALL=C dd if=/dev/zero of="$FOLDER/.kubefault-probe" bs=1M count=1 2>&1)
    rm -f -- "$FOLDER/.kubefault-probe"
    [[ $said == *'No space left on device'* ]]
}

take_the_rest() {
    local batch
    if [[ $OF == blocks ]]; then
        cat /dev/zero >>"$(hoard)/rest"
    else
        while batch=$(mktemp -d -p "$(hoard)") && seq 5000 | (cd "$batch" && xargs touch); do :; done
    fi 2>/dev/null || true
}

keep_full() {
    while sleep 1; do
        take_the_rest
    done
}

# This fault and later ones must still be able to write their notes.
keep_state_in_memory() {
    local states=${STATE%/*} memory
    [[ $(stat -c %d -- "$states") == "$(stat -c %d -- "$FOLDER")" ]] || return 0
    memory=$(mktemp -d -p /run)
    cp -a "$states/." "$memory"
    mount --bind "$memory" "$states"
    echo "$memory" >"$STATE/memory"
}

put_state_back() {
    local states=${STATE%/*} memory
    [[ -e $STATE/memory ]] || return 0
    memory=$(<"$STATE/memory")
    umount --lazy "$states"
    find "$states" -mindepth 1 -delete
    cp -a "$memory/." "$states"
    rm -r "$memory"
}
