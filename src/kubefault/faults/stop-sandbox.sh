# shellcheck shell=bash

prepare() {
    local shim sandbox
    read -r shim sandbox < <(pod_sandbox) || fail "the pod has no sandbox"
    echo "$sandbox" >"$STATE/sandbox"
    pgrep --parent "$shim" >"$STATE/pids"
}

inject() {
    tell_runtime StopPodSandbox "$(<"$STATE/sandbox")"
}

landed() {
    local pid
    while read -r pid; do
        has_ended "$pid" || { echo "pid $pid runs in the sandbox" && return 1; }
    done <"$STATE/pids"
    echo "nothing runs in the sandbox $(<"$STATE/sandbox")"
}
