# shellcheck shell=bash

prepare() {
    [[ -n $SNAP_PACKAGE ]] || fail "this lab's Kubernetes is not a snap"
    readlink "/snap/$SNAP_PACKAGE/current" >"$STATE/revision"
}

inject() {
    # To snapd, a local file that is installed again is a refresh to a new revision.
    local install=(snap install --dangerous --classic "${FILE:-$SNAP_FILE}")
    if [[ -n $CHANNEL$REVISION ]]; then
        # --amend leads back to the store from a local revision.
        install=(snap refresh --amend --classic "$SNAP_PACKAGE"
            ${CHANNEL:+"--channel=$CHANNEL"} ${REVISION:+"--revision=$REVISION"})
    fi
    set_kill_mode "$UNIT" "$KILL_MODE"
    if [[ $WAIT == true ]]; then
        "${install[@]}"
    else
        "${install[@]}" --no-wait
        wait_until 300 landed >/dev/null || fail "snapd linked no new revision"
    fi
    reset_kill_mode "$UNIT"
}

landed() {
    local now before
    now=$(readlink "/snap/$SNAP_PACKAGE/current")
    before=$(<"$STATE/revision")
    echo "revision $before, then $now"
    [[ -n $now && $now != "$before" ]]
}
