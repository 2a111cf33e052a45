# shellcheck shell=bash
# Telling a component that will never stay up from one that is slow, and finding its own reason.

# own_words JOURNAL_OPTION...: the line with which a program gave up, or else its last ones.
own_words() {
    local lines fatal='"command failed"|Failed to start [A-Z]|^panic: |^Error: |level=fatal|^containerd: '
    lines=$(journalctl -q -o cat -n 400 "$@")
    grep -E "$fatal" <<<"$lines" | tail -n 1 | grep . || tail -n 8 <<<"$lines"
}

# crash_loop SINCE: says what has kept crashing since that time, in seconds. Fails if nothing has.
crash_loop() {
    unit_crash_loop "$RUNTIME_UNIT" "$1" || unit_crash_loop "$KUBELET_UNIT" "$1" || pod_crash_loop "$1"
}

unit_crash_loop() {
    local restart_scheduled=5eb03494b6584870a536b337290809b3 restarts
    restarts=$(journalctl -q -o cat --since "@$2" UNIT="$1" MESSAGE_ID=$restart_scheduled | wc -l)
    ((restarts >= 3)) || systemctl is-failed --quiet "$1" || return 1
    echo "$1 does not stay up."
    own_words _SYSTEMD_UNIT="$1"
}

# The kubelet numbers a container's logs by its restarts.
pod_crash_loop() {
    local log name said waiting='connect|deadline|timed? ?out|healthy|forbidden'
    while read -r log; do
        name=${log%/*} name=${name##*/}
        ! pgrep -x "${name:0:15}" >/dev/null || continue
        said=$(tail -n 3 "$log" | cut -d' ' -f4- | grep .) || continue
        # On a slow guest, one component may give up on another several times.
        ! grep -qiE "$waiting" <<<"$said" || continue
        printf '%s\n' "$name does not stay up." "$said"
        return
    done < <(find /var/log/pods -path '*/kube-system_*' -name '[2-9].log' -newermt "@$1" 2>/dev/null)
    return 1
}

# watched COMMAND...: ends it as soon as something is in a crash loop, for which it would wait.
watched() {
    local since=$EPOCHSECONDS words pid
    "$@" &
    pid=$!
    while [[ -e /proc/$pid ]]; do
        if ((EPOCHSECONDS % 10 == 0)) && words=$(crash_loop "$since"); then
            kill "$pid"
            echo "$words" >&2
            exit 1
        fi
        sleep 1
    done
    wait "$pid"
}
