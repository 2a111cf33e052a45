# shellcheck shell=bash
# Starts $CLIENT, in the network of the pod $POD_UID if there is one. Exits 3 if that is not here.
enter=() sandbox=''
if [[ -n $POD_UID ]]; then
    (pod_cgroup "$POD_UID") &>/dev/null || exit 3
    netns=$(pod_netns "$POD_UID") || exit
    if [[ -n $netns ]]; then
        enter=(nsenter --net="/run/netns/$netns")
        # The oldest process there is the sandbox's, which ends before the network is torn down.
        read -r sandbox < <(ps -o pid= --sort=start_time -p "$(ip netns pids "$netns" | paste -sd,)")
    fi
fi
mkdir -p "${LOG%/*}"
echo "$CLIENT" >"$LOG.pl"
: >"$LOG"
# Under another name, so that no scenario's `pgrep` finds it; and it must keep up with a busy node.
ln -sf "$(command -v perl)" "${LOG%/*}/lab-traffic"
ulimit -Sn 4096 # a socket for each request that is under way
CLIENT='' NETNS=${sandbox:+/proc/$sandbox/ns/net} setsid nice -n -15 "${enter[@]}" "${LOG%/*}/lab-traffic" "$LOG.pl" </dev/null >>"$LOG" 2>"$LOG.errors" &
echo $! >"$LOG.pid"

# A Service takes a moment to be routed. What fails before the first answer is not the fault's doing.
has_had_an_answer() {
    grep -q '^[0-9.]* [0-9.]* $' "$LOG" || [[ -s $LOG.errors ]]
}
wait_until "$PATIENCE" has_had_an_answer || fail "no request was answered in $PATIENCE s: $(tail -n 1 "$LOG" | cut -d' ' -f3-)"
[[ ! -s $LOG.errors ]] || fail "$(<"$LOG.errors")"
