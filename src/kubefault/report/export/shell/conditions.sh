# shellcheck shell=bash
# Conditions. Each exits 0 if it is true, 1 if it is false, and 2 if it could not be read.

# every CONDITION...
every() {
    local condition unknown=0
    for condition; do
        "$condition"
        case $? in 0) ;; 1) return 1 ;; *) unknown=2 ;; esac
    done
    return $unknown
}

# some CONDITION...
some() {
    local condition unknown=1
    for condition; do
        "$condition"
        case $? in 0) return 0 ;; 1) ;; *) unknown=2 ;; esac
    done
    return $unknown
}

# not COMMAND...
not() {
    "$@"
    case $? in 0) return 1 ;; 1) return 0 ;; *) return 2 ;; esac
}

# compare TEXT [is|is_any_case|matches|at_least|at_most VALUE]...
compare() {
    local text=$1
    shift
    while (($# > 0)); do
        [[ $1 != at_* || $text =~ ^-?[0-9]+(\.[0-9]+)?$ ]] || return 2
        case $1 in
        is) [[ $text == "$2" ]] ;;
        is_any_case) [[ ${text,,} == "$2" ]] ;;
        matches) printf '%s\0' "$text" | grep -zqP -- "$2" ;;
        at_least) awk "BEGIN {exit !($text >= $2)}" ;;
        at_most) awk "BEGIN {exit !($text <= $2)}" ;;
        esac || return
        shift 2
    done
}

# script_says SCRIPT [COMPARISON...]
script_says() {
    local output
    output=$(timeout 30 bash -c "$1" </dev/null 2>/dev/null)
    case $? in 0) ;; 1) return 1 ;; *) return 2 ;; esac
    output=${output#"${output%%[![:space:]]*}"}
    compare "${output%"${output##*[![:space:]]}"}" "${@:2}"
}

# list OBJECTS JSONPATH: a line for each. OBJECTS is "KIND -n NAMESPACE" and a selector.
list() {
    # shellcheck disable=SC2086 # one word an argument
    kubectl --request-timeout=20s get $1 -o "jsonpath={range .items[*]}$2{'\n'}{end}" 2>/dev/null
}

# field_is OBJECTS FIELD all|any|COUNT [COMPARISON...]
field_is() {
    local values value listed=0 passing=0
    values=$(list "$1" "={$2}") || return 2
    while read -r value; do
        [[ -n $value ]] && listed=$((listed + 1))
        [[ -n ${value#=} ]] || continue
        compare "${value#=}" "${@:4}"
        case $? in 0) passing=$((passing + 1)) ;; 1) ;; *) return 2 ;; esac
    done <<<"$values"
    case $3 in
    all) ((listed > 0 && passing == listed)) ;;
    any) ((passing > 0)) ;;
    *) ((passing == $3)) ;;
    esac
}

# has_gone OBJECTS
has_gone() {
    local names
    names=$(list "$1" '{.metadata.name}') || return 2
    [[ -z $names ]]
}

# logged SINCE UNIT TIMES PATTERN
logged() {
    local source=(--unit "$2") lines
    [[ $2 != kernel ]] || source=(_TRANSPORT=kernel + _TRANSPORT=audit)
    lines=$(journalctl -q --all -o cat --since "@$(<"$WORK/since.$1")" "${source[@]}") || return 2
    (($(grep -cP -- "$4" <<<"$lines") >= $3))
}

# had_event SINCE OBJECTS TIMES PATTERN: OBJECTS is empty for events about anything.
had_event() {
    local since events last first count uid reason message total=0
    since=$(date -u -d "@$(<"$WORK/since.$1")" +%FT%T)
    local times='{.lastTimestamp} {.series.lastObservedTime} {.eventTime}'
    events=$(list 'events -A' "$times|{.firstTimestamp}|{.count}|{.involvedObject.uid}|{.reason}|{.message}") || return 2
    [[ -z $2 ]] || remember "$2"
    while IFS='|' read -r last first count uid reason message; do
        [[ $last =~ [0-9]{4}-[^\ ]* && ! ${BASH_REMATCH[0]} < $since ]] || continue
        [[ -z $2 ]] || grep -qw -- "${uid:-none}" "$(uids_of "$2")" || continue
        printf '%s\n' "$reason" "$message" | grep -qP -- "$4" || continue
        [[ ! $first < $since ]] || count=1
        total=$((total + ${count:-1}))
    done <<<"$events"
    ((total >= $3))
}

# uids_of OBJECTS: a file. The API may forget a pod that still runs, or be down itself.
uids_of() {
    echo "$WORK/uids.$(cksum <<<"$1" | tr -d ' ')"
}

# remember OBJECTS: a static pod's own UID differs from that of its mirror.
remember() {
    list "$1" '{.metadata.uid} {.metadata.annotations.kubernetes\.io/config\.mirror}' >>"$(uids_of "$1")"
}

# uid_on_node OBJECTS
uid_on_node() {
    remember "$1" && tail -n 1 "$(uids_of "$1")" | awk '{print $NF}'
}

# in_pods: "PID CGROUP" for each live process in a pod, oldest first.
in_pods() {
    ps -e -ww -o stat=,pid=,cgroup= --sort=start_time,pid | awk '$1 !~ /^Z/ && $3 ~ /kubepods/ {print $2, $3}'
}

# leaders OBJECTS: the first process of each container, whether or not the runtime knows it.
leaders() {
    local pattern
    pattern=$(xargs -n 1 <"$(uids_of "$1")" | sort -u | sed 's/-/[-_]/g' | paste -sd '|')
    [[ -n $pattern ]] || return 2
    in_pods | grep -E "pod($pattern).*[0-9a-f]{64}" | awk '!seen[$2]++ {print $1}'
}

# note_containers OBJECTS
note_containers() {
    remember "$1"
    leaders "$1" >"$(uids_of "$1").before"
}

# has_same_containers OBJECTS
has_same_containers() {
    [[ -s $(uids_of "$1").before ]] || return 2
    [[ $(leaders "$1") == "$(<"$(uids_of "$1").before")" ]]
}

# has_copies OBJECTS COMPARISON...: a pod runs as many times as its most numerous container.
has_copies() {
    local pids pid
    [[ -s $(uids_of "$1") && $1 == *metadata.name=* ]] || remember "$1"
    pids=$(leaders "$1") || return 2
    # The kubelet mounts each container's termination log from a folder named after it.
    compare "$(for pid in $pids; do
        grep -som1 '/pods/[^/ ]*/containers/[^/ ]*' "/proc/$pid/mountinfo"
    done | sort | uniq -c | awk '{split($2, p, "/"); if ($1 > most[p[3]]) most[p[3]] = $1}
        END {for (pod in most) sum += most[pod]; print sum + 0}')" "${@:2}"
}

# leftovers: "KIND WHAT" for what pods have left. It does not look at networks, ports or profiles.
leftovers() {
    local uids tasks thing id
    uids=$(list 'pods -A' '{.metadata.uid} {.metadata.annotations.kubernetes\.io/config\.mirror}') || return 2
    tasks=$(ctr --timeout 20s -n k8s.io tasks list -q 2>/dev/null) || return 2
    uids="$uids ${uids//-/_}"
    {
        in_pods | sed 's/^/process /'
        pgrep -af '^\S*containerd-shim' | sed 's/^/shim /'
        find "$PODS_CGROUP" -maxdepth 2 -type d | sed 's/^/cgroup /'
        find "$KUBELET_ROOT/pods" -mindepth 1 -maxdepth 1 | sed 's/^/directory /'
        cut -d' ' -f2 /proc/mounts | grep -E '/kubelet/pods/|/containerd/' | sed 's/^/mount /'
    } | while read -r thing; do
        if [[ $thing =~ pods?/?([0-9a-f]{8}[0-9a-f_-]{24,28}) && $uids != *"${BASH_REMATCH[1]}"* ]]; then
            echo "$thing"
        elif [[ $thing =~ [0-9a-f]{64} ]] && id=${BASH_REMATCH[0]} && [[ $tasks != *$id* ]]; then
            echo "$thing"
        fi
    done
}

# has_no_leftovers KIND OBJECTS: both may be empty. What goes within 20 s is normal cleanup.
has_no_leftovers() {
    local began deadline='' found pods=.
    [[ -z $2 ]] || pods=$(xargs -n 1 <"$(uids_of "$2")" | sed 's/-/[-_]/g' | paste -sd '|')
    while true; do
        began=$SECONDS
        found=$(leftovers) || return 2
        found=$(grep "^$1" <<<"$found" | grep -E "$pods") || return 0
        # From the end of the first look to the start of the last, for a busy node is slow to list.
        ((began < ${deadline:=$((SECONDS + 20))})) || break
        sleep 2
    done
    echo "left behind: $(head -n 3 <<<"$found" | cut -c 1-160)"
    return 1
}
