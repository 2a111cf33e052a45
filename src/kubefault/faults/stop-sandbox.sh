# shellcheck shell=bash

prepare() {
    local shim sandbox
    read -r shim sandbox < <(pod_sandbox) || fail "the pod has no sandbox"
    echo "$sandbox" >"$STATE/sandbox"
    pgrep --parent "$shim" >"$STATE/pids"
}

# What `crictl stopp` sends, for few nodes have crictl: a gRPC frame of 66 bytes with the ID.
inject() {
    local answer
    answer=$(printf '\0\0\0\0\x42\x0a\x40%s' "$(<"$STATE/sandbox")" |
        curl --silent --show-error --noproxy '*' --http2-prior-knowledge \
            --unix-socket "$RUNTIME_SOCKET" --header 'content-type: application/grpc' \
            --data-binary @- --output /dev/null --dump-header - \
            http://localhost/runtime.v1.RuntimeService/StopPodSandbox)
    [[ $answer == *'grpc-status: 0'* ]] || fail "the runtime answered: $answer"
}

landed() {
    local pid
    while read -r pid; do
        has_ended "$pid" || { echo "pid $pid runs in the sandbox" && return 1; }
    done <"$STATE/pids"
    echo "nothing runs in the sandbox $(<"$STATE/sandbox")"
}
