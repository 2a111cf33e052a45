# shellcheck shell=bash

# The lab has brought it along. An exported script has not.
fetch_program() {
    if [[ $COMPONENT == kubelet ]]; then
        curl -fsSL -o "$STATE/program" \
            "https://dl.k8s.io/release/v$VERSION/bin/linux/$(dpkg --print-architecture)/kubelet"
    else
        fetch_runtime "$VERSION" "$STATE/release"
        mv "$STATE/release/$RUNTIME_PROCESS" "$STATE/program"
        mv "$STATE/release/$RUNTIME_SHIM" "$STATE/shim"
    fi
}

prepare() {
    program_path >"$STATE/path" ||
        fail "cannot find the node's $COMPONENT: it is not running, or not a program of its own"
    if [[ -n $FILE ]]; then
        cp -- "$FILE" "$STATE/program"
    elif [[ ! -e $STATE/program ]]; then
        fetch_program
    fi
    [[ ! -e $STATE/shim ]] || found_by_runtime "$RUNTIME_SHIM" >"$STATE/shim-path"
    ! cmp -s "$STATE/program" "$(<"$STATE/path")" || fail "that is the $COMPONENT in use already"
}

inject() {
    # As in an upgrade of the package: pods that run keep their shims, and new ones get this one.
    if [[ -e $STATE/shim ]]; then
        chmod 755 "$STATE/shim"
        mount --bind "$STATE/shim" "$(<"$STATE/shim-path")"
    fi
    cover_program "$STATE/program" "$(<"$STATE/path")"
    # A program that does not stay up is a finding for the checks, not a failure to inject.
    wait_until_in_use "$STATE/program" 60 || note "the new $COMPONENT has not been seen to run"
}

landed() {
    if [[ $(<"$STATE/path") -ef $STATE/program ]] || cmp -s "$(<"$STATE/path")" "$STATE/program"; then
        echo "$(<"$STATE/path") is ${FILE:-version $VERSION}"
    else
        echo "$(<"$STATE/path") is the node's own"
        return 1
    fi
}

undo() {
    # Lazily, because the program runs.
    umount --lazy "$(<"$STATE/path")"
    [[ ! -e $STATE/shim ]] || umount --lazy "$(<"$STATE/shim-path")"
    restart_program
    wait_until_in_use "$(<"$STATE/path")" 240
}
