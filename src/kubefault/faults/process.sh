# shellcheck shell=bash
# Finding the process that a fault is aimed at.

find_process() {
    local pid
    [[ -z ${HELD_PID:-} ]] || { echo "$HELD_PID" && return; }
    case $PROCESS in
    kubelet) pid=$(pgrep -xo 'kubelet|kubelite') ;;
    runtime) pid=$(pgrep -xo "$RUNTIME_PROCESS") ;;
    shim) read -r pid _ < <(pod_sandbox) ;;
    container) pid=$(first_container) ;;
    # The kernel keeps 15 characters of a name.
    *) pid=$(pgrep -xo -- "${PROCESS:0:15}") ;;
    esac || fail "there is no process for \`$PROCESS\`"
    echo "$pid"
}

# pod_sandbox: the PID of its shim, and its ID.
pod_sandbox() {
    local cgroup pid command
    cgroup=$(pod_cgroup "$POD_UID") || return
    while read -r pid command; do
        if [[ $command =~ -id\ ([0-9a-f]{64}) ]] && compgen -G "$cgroup/*${BASH_REMATCH[1]}*" >/dev/null; then
            echo "$pid ${BASH_REMATCH[1]}"
            return
        fi
    done < <(pgrep -ax "${RUNTIME_SHIM:0:15}")
    return 1
}

# tell_runtime CALL SANDBOX: what crictl sends, for few nodes have it: a gRPC frame of 66 bytes.
tell_runtime() {
    local answer
    answer=$(printf '\0\0\0\0\x42\x0a\x40%s' "$2" |
        curl --silent --show-error --noproxy '*' --http2-prior-knowledge \
            --unix-socket "$RUNTIME_SOCKET" --header 'content-type: application/grpc' \
            --data-binary @- --output /dev/null --dump-header - \
            "http://localhost/runtime.v1.RuntimeService/$1")
    [[ $answer == *'grpc-status: 0'* ]] || fail "the runtime answered: $answer"
}

first_container() {
    local shim sandbox
    read -r shim sandbox < <(pod_sandbox) || return
    ps -ww --ppid "$shim" -o pid=,cgroup= --sort=start_time |
        awk -v sandbox="$sandbox" '/kubepods/ && !index($2, sandbox) {print $1; exit}' | grep .
}

# process_field PID FIELD: its first word in /proc/PID/status, or nothing if the process has gone.
process_field() {
    local key value
    while read -r key value _; do
        [[ $key != "$2:" ]] || echo "$value"
    done 2>/dev/null <"/proc/$1/status" || true
}

# has_ended PID
has_ended() {
    [[ $(process_field "$1" State) =~ ^[ZX]?$ ]]
}
