# shellcheck shell=bash

prepare() {
    loaded_policy "$PROFILE" >"$STATE/policy"
    [[ -s $STATE/policy ]] || fail "the profile $PROFILE is not loaded"
}

inject() {
    unload "$PROFILE"
}

landed() {
    if is_loaded "$PROFILE"; then
        echo "$PROFILE is loaded"
        return 1
    fi
    echo "$PROFILE is not loaded"
}

undo() {
    load_policy "$STATE/policy"
}
