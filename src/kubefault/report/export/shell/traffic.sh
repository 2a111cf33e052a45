# shellcheck shell=bash
# Clients that send requests at a steady rate, and what became of those.

# start_traffic NAME SECONDS POD_UID VARIABLE=VALUE...: from $TARGET, or from wherever the pod is.
start_traffic() {
    local address number origins=("$TARGET") origin
    address=$(in_bash "$2" "$(<"$WORK/traffic-address.sh")" "${@:4}") || cannot_tell "$1 has nowhere to go"
    [[ -z $3 ]] || for ((number = 1; number <= NODES; number++)); do origins[number - 1]=node$number; done
    for origin in "${origins[@]}"; do
        on_exit on "$origin" there stop_traffic "$SEEN/traffic/$1"
        on "$origin" there in_bash $(($2 + 30)) "$(<"$WORK/traffic-start.sh")" "${@:4}" "ADDRESS=$address" \
            "POD_UID=$3" "PATIENCE=$2" "LOG=$SEEN/traffic/$1" "CLIENT=$(<"$WORK/traffic-client.pl")"
        case $? in 0) break ;; 3) origin='' ;; *) cannot_tell "$1 did not start" ;; esac
    done
    [[ -n $origin ]] || cannot_tell "the pod that is to send $1 runs on no node"
    echo "$origin" >"$SEEN/$1.origin"
}

# After a reboot, another process may have the client's ID.
stop_traffic() {
    [[ -e $1.pid ]] && grep -qsF "$1.pl" "/proc/$(<"$1.pid")/cmdline" && kill "$(<"$1.pid")"
    rm -f "$1" "$1".{pl,pid,errors}
}

# note_uptimes WINDOW
note_uptimes() {
    on_each_node note_uptime "$1"
}

note_uptime() {
    there cut -d' ' -f1 /proc/uptime >"$SEEN/$1.$TARGET.uptime"
}

# has_requests WINDOW NAME MOST_FAILED LONGEST_OUTAGE PATIENCE GAPS: an empty limit is none.
has_requests() {
    local origin status
    [[ -e $SEEN/$2.origin ]] || { unknowable "no traffic is called $2"; return; }
    origin=$(<"$SEEN/$2.origin")
    [[ -s $SEEN/$1.$origin.uptime ]] || return "$GAP"
    on "$origin" there requests_so_far "$SEEN/traffic/$2" >"$HERE/requests"
    status=$?
    ! on "$origin" is_silence $status || return "$GAP"
    awk -v is_current=$((status == 0)) -v opened="$(<"$SEEN/$1.$origin.uptime")" -v most="$3" -v longest="$4" \
        -v patience="$5" -v gaps="$6" -v unended="$UNCONFIRMED" -v gap="$GAP" -v unreadable="$UNREADABLE" '
        NF == 2 { was_answered = 1 }
        !was_answered { next }
        $1 >= opened {
            counted++
            if (last && $1 - last > patience) { has_gap = gaps != "allow"; failing_since = 0 }
            if (NF > 2 && !failing_since) failing_since = $1
            failed += NF > 2
            if (failing_since && longest != "" && $1 - failing_since > longest) is_breached = 1
            if (NF == 2) failing_since = 0
        }
        { last = $1 }
        END {
            if (is_breached || most != "" && failed > most) exit 1
            exit !is_current ? unreadable : !counted || has_gap ? gap : failing_since && longest != "" ? unended : 0
        }' "$HERE/requests"
}

# requests_so_far LOG: once those that are under way have ended. Fails if the client has.
requests_so_far() {
    local now deadline=$((SECONDS + 60))
    read -r now _ </proc/uptime
    while grep -qsF "$1.pl" "/proc/$(<"$1.pid")/cmdline" && ((SECONDS < deadline)); do
        if tail -n 1 "$1" | awk -v now="$now" '{ is_late = $1 >= now } END { exit !is_late }'; then
            cat "$1"
            return
        fi
        sleep 0.5
    done 2>/dev/null
    cat "$1"
    return 1
}
