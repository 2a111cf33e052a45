# shellcheck shell=bash
# Conditions. Each exits 0 if it is true and 1 if it is false. If it is neither, the graver the higher:
UNCONFIRMED=2 # the API says what the check hopes for, but the node does not bear that out
GAP=3         # its source was down
UNREADABLE=4  # its source answered, but with neither yes nor no

# every CONDITION...
every() {
    decided_by 1 "$@"
}

# some CONDITION...
some() {
    decided_by 0 "$@"
}

# decided_by STATUS CONDITION...: one part with that status decides. The parts are read in turn,
# so the earlier ones are read again before they count as having agreed with the last.
decided_by() {
    local condition status
    local -A got=()
    for condition in "${@:2}"; do
        "$condition"
        got[$?]=1
    done
    for condition in "${@:2:$#-2}"; do
        [[ -z ${got[$1]:-} ]] || break
        "$condition"
        got[$?]=1
    done
    for status in "$1" "$UNREADABLE" "$GAP" "$UNCONFIRMED" $((1 - $1)); do
        [[ -z ${got[$status]:-} ]] || return "$status"
    done
    return "$UNREADABLE"
}

# not COMMAND...
not() {
    "$@"
    local status=$?
    return $((status > 1 ? status : 1 - status))
}

# object_to NAME WHY: while an objection stands, none of the check's answers counts.
object_to() {
    echo "$2" >"$HERE/objection.$1"
}

# unknowable WHY
unknowable() {
    echo "$1" >"$HERE/why"
    return "$UNREADABLE"
}

# judge QUESTION [OPTION VALUE]...: not as arguments, which a scenario's `pgrep -f` would find.
judge() {
    local status
    status=$(HERE=${HERE:-} perl "$WORK/judge.pl" 3< <(printf '%s\0' "$@") </dev/null)
    return "${status:-$UNREADABLE}"
}

# about OBJECTS QUESTION [OPTION VALUE]...: OBJECTS is "KIND -n NAMESPACE" and a selector.
about() {
    local log status
    log=$(log_of "$1")
    judge "$2" objects "$1" log "$log" "${@:3}"
    status=$?
    rm -f "$HERE/objection.${log##*/}"
    grep -qs '"uid"' "$log" || object_to "${log##*/}" "there has never been a $1"
    return $status
}

log_of() {
    echo "$SEEN/${1//[^[:alnum:]=!,.-]/_}.log"
}

# follow OBJECTS: logs each version, so that neither a short state nor a pod's successor is missed.
follow() {
    (
        trap 'kill $! 2>/dev/null; exit' TERM
        while true; do
            log_versions "$1"
            sleep 2
        done
    ) </dev/null &>/dev/null &
}

# shellcheck disable=SC2086 # one word an argument
log_versions() {
    local log version=
    log=$(log_of "$1")
    # A new listing would lack the events that came and went meanwhile, so these go on from the last.
    [[ $1 != 'events -A' ]] || version=$(last_version "$log")
    if [[ -n $version ]]; then
        kubectl get --raw "/api/v1/events?watch=1&resourceVersion=$version" >>"$log" 2>/dev/null &
    else
        kubectl get $1 --watch --output-watch-events -o json >>"$log" 2>/dev/null &
    fi
    wait $!
    echo >>"$log"
}

# last_version LOG: nothing if the API has said, with a 410, that it cannot go on from there.
last_version() {
    perl -ne '$last = "" if /"code":410\b/;
        $last = $1 if /"metadata":\{.*?"resourceVersion":"(\d+)".*\}$/ && $1 > $last;
        END { print $last }' "$1" 2>/dev/null
}

# Something has been done that the API may not know of yet.
disturb() {
    local log
    : >"$SEEN/disturbed"
    for log in "$SEEN"/*.log; do
        [[ ! -e $log ]] || echo '{"type":"DISTURBED"}' >>"$log"
    done
}

# list OBJECTS JSONPATH: a line for each.
list() {
    # shellcheck disable=SC2086 # one word an argument
    kubectl --request-timeout=20s get $1 -o "jsonpath={range .items[*]}$2{'\n'}{end}" 2>/dev/null
}

# uid_on_node OBJECTS: a static pod's own UID differs from that of its mirror. Never empty, because
# to a fault or a client that means the node itself.
uid_on_node() {
    list "$1" '{.metadata.uid} {.metadata.annotations.kubernetes\.io/config\.mirror}' |
        awk 'BEGIN {uid = "no-such-pod"} {uid = $NF} END {print uid}'
}

# note_time WINDOW, note_events WINDOW, note_processes WINDOW: what conditions look back to.
note_time() {
    there date +%s.%6N >"$SEEN/$1.$TARGET.time"
    : >"$SEEN/$1.$TARGET.boots"
}

note_events() {
    judge count_events before "$SEEN/$1.events" events "$(log_of 'events -A')"
}

note_processes() {
    bash "$WORK/processes.sh" >"$SEEN/$1.processes" || : >"$SEEN/$1.processes"
}

# script_says SCRIPT [COMPARISON VALUE]...
script_says() {
    local prelude
    prelude=_kubefault_script=${1@Q}$'\n'$(<"$WORK/question.sh")
    there in_bash 30 "$prelude"$'\n'"$1"$'\n\nexit\n' >"$HERE/script.out" 2>"$HERE/script.err"
    local status=$?
    if ((status == 124)) || is_silence $status; then return "$GAP"; fi
    judge script_answer exit $status files "$HERE/script" "${@:2}"
}

# logged WINDOW UNIT TIMES PATTERN GAPS
logged() {
    local source=(--unit "$2") noted=$SEEN/$1.$TARGET
    [[ $2 != kernel ]] || source=(_TRANSPORT=kernel + _TRANSPORT=audit)
    [[ -s $noted.time ]] || return "$GAP"
    read_journal "$2" -o cat --since "@$(<"$noted.time")" "${source[@]}" || return
    judge has_lines file "$HERE/lines" times "$3" pattern "$4"
    unless_lines_are_lost $? "$1" "$5"
}

# restarted WINDOW UNIT LEAST MOST GAPS: by systemd's "Starting" and "Started". MOST may be empty.
restarted() {
    local noted=$SEEN/$1.$TARGET enough=0 too_many=1
    [[ -s $noted.time ]] || return "$GAP"
    read_journal "$2" -o json --output-fields=INVOCATION_ID "UNIT=$2" \
        MESSAGE_ID={7d4958e842da4a758f6c1cdc7b36dcc5,39f53479d3a045ac8e11786248231fbf} || return
    if (($3 > 0)); then
        judge has_starts file "$HERE/lines" since "$(<"$noted.time")" times "$3"
        unless_lines_are_lost $? "$1" "$5"
        enough=$?
    fi
    if [[ -n $4 ]]; then
        judge has_starts file "$HERE/lines" since "$(<"$noted.time")" times $(($4 + 1))
        unless_lines_are_lost $? "$1" "$5"
        too_many=$?
    fi
    return $((too_many == 0 ? 1 : too_many > 1 ? too_many : enough))
}

# read_journal UNIT OPTION...: into $HERE/lines.
read_journal() {
    local name=$TARGET.${1//\//_}
    there timeout 60 journalctl -q --all "${@:2}" >"$HERE/lines" || return "$GAP"
    rm -f "$HERE/objection.$name"
    [[ $1 == kernel || -s $HERE/lines ]] || there unit_exists "$1" || {
        ! is_silence $? || return "$GAP"
        object_to "$name" "there is no unit whose own name is $1"
    }
}

# unless_lines_are_lost STATUS WINDOW GAPS: too few lines prove nothing if some may be misdated, or
# lost with an earlier boot.
unless_lines_are_lost() {
    local boot
    [[ $1 == 1 && $3 != allow ]] || return "$1"
    [[ ! -e $SEEN/clock-stepped ]] || return "$GAP"
    for boot in $(<"$SEEN/$2.$TARGET.boots"); do
        there journalctl -q -o cat --boot "$boot" -n 20 2>/dev/null | grep -qx 'Journal stopped' || return "$GAP"
    done
    return 1
}

unit_exists() {
    local shown
    shown=$(systemctl show -p LoadState -p Id -- "$1") &&
        [[ $shown != *LoadState=not-found* ]] && grep -qxF "Id=$1" <<<"$shown"
}
