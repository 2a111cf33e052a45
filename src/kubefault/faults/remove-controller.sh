# shellcheck shell=bash

prepare() {
    local candidate
    [[ -e /sys/fs/cgroup/cgroup.controllers ]] || fail "this needs cgroup v2"
    case $LEVEL in
    root) TOP=/sys/fs/cgroup ;;
    kubepods) TOP=$PODS_CGROUP ;;
    pod) TOP=$(pod_cgroup "$POD_UID") ;;
    *) for candidate in "$PODS_CGROUP"/*"$LEVEL"*/; do TOP=${candidate%/}; done ;;
    esac
    present || fail "$TOP does not hand down $CONTROLLER to begin with"
    echo "$TOP" >"$STATE/top"
    holders >"$STATE/holders"
    # The kernel deletes a controller's files along with it.
    grep -rs . "$TOP"/*/ --include="$CONTROLLER."{cpus,mems,max,min,low,high,weight,swap.max} \
        >"$STATE/limits" || true
}

inject() {
    TOP=$(<"$STATE/top")
    wait_until 10 remove || fail "the kernel would not remove $CONTROLLER from $TOP"
    in_background keep_watch
}

landed() {
    TOP=$(<"$STATE/top")
    # While it is held or flapping, the controller is back for a moment now and then.
    if [[ $MODE != once ]] && background_runs; then
        wait_until $((${PERIOD%.*} + 5)) absent
    else
        absent
    fi || {
        echo "$TOP hands down $CONTROLLER"
        return 1
    }
    echo "$TOP does not hand down $CONTROLLER"
}

undo() {
    TOP=$(<"$STATE/top")
    stop_background
    restore
    note "$CONTROLLER is restored"
}

present() {
    local controllers
    read -r controllers <"$TOP/cgroup.subtree_control"
    [[ " $controllers " == *" $CONTROLLER "* ]]
}

absent() {
    [[ -d $TOP ]] && ! present
}

# holders [CGROUP]: those that hand the controller down, parents first.
holders() {
    local TOP=${1:-$TOP} child
    present 2>/dev/null || return 0
    echo "$TOP"
    for child in "$TOP"/*/; do
        holders "${child%/}"
    done
}

# remove [CGROUP]: the kernel refuses while a child still hands it down, so deepest first.
remove() {
    local TOP=${1:-$TOP} child
    present 2>/dev/null || return 0
    for child in "$TOP"/*/; do
        remove "${child%/}"
    done
    echo "-$CONTROLLER" 2>/dev/null >"$TOP/cgroup.subtree_control"
}

# Cgroups that have gone since `prepare` are passed over; `landed` verifies the result.
restore() {
    local cgroup line
    while read -r cgroup; do
        echo "+$CONTROLLER" >"$cgroup/cgroup.subtree_control" || true
    done <"$STATE/holders"
    while read -r line; do
        echo "${line##*:}" >"${line%:*}" || true
    done <"$STATE/limits"
} 2>/dev/null

# Notes each change of state, and enforces the mode. Sleeps without starting a program.
keep_watch() {
    local was=present now wanted never
    TOP=$(<"$STATE/top")
    exec {never}<> <(:)
    while :; do
        absent && now=absent || now=present
        [[ $now == "$was" ]] || note "$CONTROLLER is $now"
        was=$now
        case $MODE in
        once) wanted=$now ;;
        held) wanted=absent ;;
        flapping) ((SECONDS / ${PERIOD%.*} % 2)) && wanted=present || wanted=absent ;;
        esac
        if [[ $now != "$wanted" ]]; then
            if [[ $wanted == absent ]]; then remove; else restore; fi
        fi
        read -rt 0.1 -u "$never"
    done
}
