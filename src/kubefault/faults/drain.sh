# shellcheck shell=bash

inject() {
    in_background evict_all
    wait_until 120 has_begun_or_ended
    # A pod that does not go is a finding for the checks, not a failure to inject.
    [[ $WAIT == false ]] || wait_until 150 has_ended || note "the drain is not over yet"
    [[ ! -e $STATE/failed ]] || fail "$(<"$STATE/background.log")"
}

landed() {
    local cordoned
    cordoned=$(kubectl get node "$DRAINED" -o 'jsonpath={.spec.unschedulable}') || exit 2
    [[ $cordoned == true ]] || { echo "$DRAINED takes pods" && return 1; }
    echo "$DRAINED is cordoned, and $(grep -c ' evicted$' "$STATE/background.log") pods have left it"
}

undo() {
    stop_background_session
    kubectl uncordon "$DRAINED"
}

evict_all() {
    kubectl drain "$DRAINED" --ignore-daemonsets --delete-emptydir-data --force || touch "$STATE/failed"
}

has_ended() {
    ! background_runs
}

has_begun_or_ended() {
    grep -qs '^evicting' "$STATE/background.log" || has_ended
}
