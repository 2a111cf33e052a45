# shellcheck shell=bash

prepare() {
    sysctl --values -- "$KEY" >"$STATE/original"
}

inject() {
    sysctl --quiet --write -- "$KEY=$VALUE"
}

landed() {
    local now wanted
    now=$(sysctl --values -- "$KEY") || exit 2
    echo "$KEY is $now"
    # The kernel puts tabs between several numbers.
    read -ra wanted <<<"$VALUE"
    [[ ${now//$'\t'/ } == "${wanted[*]}" ]]
}

undo() {
    sysctl --quiet --write -- "$KEY=$(<"$STATE/original")"
}
