# shellcheck shell=bash

prepare() {
    program_path >"$STATE/path" || fail "cannot find the node's $COMPONENT"
    if [[ -n $FILE ]]; then
        cp -- "$FILE" "$STATE/program"
    elif [[ ! -e $STATE/program ]]; then
        # The lab has brought it along. An exported script has not.
        curl -fsSL -o "$STATE/program" "https://dl.k8s.io/release/v$VERSION/bin/linux/amd64/kubelet"
    fi
    ! cmp -s "$STATE/program" "$(<"$STATE/path")" || fail "that is the $COMPONENT in use already"
}

inject() {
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
    restart_program
    wait_until_in_use "$(<"$STATE/path")" 240
}
