# shellcheck shell=bash
# shellcheck disable=SC2153 # the parameters arrive in the environment

prepare() {
    if [[ $TARGET == container ]]; then
        PROFILE=$(container_label)
    elif [[ ! -e /sys/fs/cgroup/cgroup.controllers ]]; then
        fail "a stray process needs cgroup v2"
    elif is_loaded "$PROFILE" || [[ -e /etc/apparmor.d/$PROFILE ]]; then
        fail "there is a profile $PROFILE already; choose another with \`profile\`"
    fi
    echo "$PROFILE" >"$STATE/profile"
    loaded_policy "$PROFILE" >"$STATE/policy"
    peer_label >"$STATE/peer"
    echo "@$EPOCHSECONDS" >"$STATE/since"
}

inject() {
    PROFILE=$(<"$STATE/profile")
    write_profile >"$(profile_file)"
    apparmor_parser --replace --skip-cache "$(profile_file)"
    [[ $TARGET == container ]] || start_stray
}

landed() {
    PROFILE=$(<"$STATE/profile")
    if loaded_policy "$PROFILE" | cmp -s - "$STATE/policy" || ! is_loaded "$PROFILE"; then
        echo "the policy of $PROFILE is not the fault's"
        return 1
    fi
    echo "$PROFILE refuses signals from $(<"$STATE/peer")"
}

witness() {
    local denial
    PROFILE=$(<"$STATE/profile")
    denial=$(journalctl -q -o cat --since "$(<"$STATE/since")" _TRANSPORT=kernel + _TRANSPORT=audit |
        grep -F 'apparmor="DENIED" operation="signal"' | grep -Fm1 "profile=\"$PROFILE\"")
    if [[ $denial =~ profile=\"([^\"]+)\".*signal=([^ ]+)\ peer=\"([^\"]+)\" ]]; then
        echo "denied: profile=${BASH_REMATCH[1]} peer=${BASH_REMATCH[3]} signal=${BASH_REMATCH[2]}"
    else
        echo "the kernel has denied no signal to $PROFILE"
        return 1
    fi
}

undo() {
    PROFILE=$(<"$STATE/profile")
    if [[ $TARGET == container ]]; then
        load_policy "$STATE/policy"
    else
        ! is_loaded "$PROFILE" || unload "$PROFILE"
        stop_stray
    fi
    rm -f "$(profile_file)"
}

# The stray's profile is where an administrator would look for it, with the usual local include.
profile_file() {
    if [[ $TARGET == stray ]]; then echo "/etc/apparmor.d/$PROFILE"; else echo "$STATE/source"; fi
}

write_profile() {
    local peer set=${SIGNALS:+set=($SIGNALS)} other
    peer=$(<"$STATE/peer")
    echo "profile $PROFILE flags=(attach_disconnected,mediate_deleted) {"
    echo "  file, capability, network, unix, ptrace, mount, umount, pivot_root,"
    echo "  signal (send),"
    if [[ $RULE == deny ]]; then
        echo "  signal (receive),"
        echo "  audit deny signal (receive) $set peer=$peer,"
    else
        for other in unconfined "$(runtime_label)" "$PROFILE"; do
            # shellcheck disable=SC2053 # the peer may be a pattern
            [[ $other == $peer ]] || echo "  signal (receive) peer=$other,"
        done
        [[ -z $SIGNALS ]] || echo "  signal (receive) set=($(other_signals)),"
    fi
    echo "  include if exists <local/$PROFILE>"
    echo "}"
}

other_signals() {
    local signal
    for signal in hup int quit ill trap abrt bus fpe kill usr1 segv usr2 pipe alrm term stkflt \
        chld cont stop stp ttin ttou urg xcpu xfsz vtalrm prof winch io pwr sys exists; do
        [[ " $SIGNALS " == *" $signal "* ]] || printf '%s ' "$signal"
    done
}

label_of() {
    local label
    read -r label _ <"/proc/$1/attr/current"
    echo "$label"
}

# The sandbox has no profile of its own, but inherits runc's label; only an enforced one counts.
container_label() {
    local cgroup pid label mode
    cgroup=$(pod_cgroup "$POD_UID")
    while read -r pid; do
        if read -r label mode <"/proc/$pid/attr/current" && [[ $mode == '(enforce)' ]]; then
            echo "$label"
            return
        fi
    done < <(cat "$cgroup"/*/cgroup.procs)
    fail "the pod's containers have no profile to replace"
}

# It is runc or crun that signals a container. From AppArmor 4 the system's own has a label, and a
# snap's has none. The sandbox, which is a pod's oldest process, has the label of the one that ran.
runtime_label() {
    local cgroup sandbox
    cgroup=$(pod_cgroup "$POD_UID")
    read -r sandbox < <(ps -o pid= --sort=start_time,pid -p "$(cat "$cgroup"/*/cgroup.procs | paste -sd,)") ||
        fail "the pod has no process"
    label_of "$sandbox"
}

peer_label() {
    case $PEER in
    any) echo '**' ;;
    kubelet) label_of "$(unit_property "$KUBELET_UNIT" MainPID)" ;;
    runtime) runtime_label ;;
    *) echo "$PEER" ;;
    esac
}

start_stray() {
    local cgroup pid
    cgroup=$(pod_cgroup "$POD_UID")/stray
    mkdir "$cgroup"
    echo "$cgroup" >"$STATE/cgroup"
    setsid aa-exec -p "$PROFILE" -- sleep infinity </dev/null >/dev/null 2>&1 &
    pid=$!
    echo "$pid" >"$cgroup/cgroup.procs"
    wait_until 10 grep -q "^$PROFILE (enforce)" "/proc/$pid/attr/current" ||
        fail "the stray process is not confined"
    note "pid $pid strays in $cgroup"
}

stop_stray() {
    local cgroup
    [[ -e $STATE/cgroup && -d $(<"$STATE/cgroup") ]] || return 0
    cgroup=$(<"$STATE/cgroup")
    # The kubelet may be quicker, now that its signals arrive.
    echo 1 2>/dev/null >"$cgroup/cgroup.kill" || true
    wait_until 10 remove_cgroup "$cgroup" || fail "$cgroup is still in use"
}

remove_cgroup() {
    rmdir "$1" 2>/dev/null || [[ ! -d $1 ]]
}
