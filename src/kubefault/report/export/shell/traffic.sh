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

# A node that is down must not keep the later ones from being asked.
note_uptime() {
    there cut -d' ' -f1 /proc/uptime >"$SEEN/$1.$TARGET.uptime" || true
}

# note_senders NAME OBJECTS: the pods in whose network that client is about to start.
note_senders() {
    echo "$2" >"$SEEN/$1.from"
    judge write_present_uids objects "$2" to "$SEEN/$1.senders"
}

# has_requests WINDOW NAME MOST_FAILED LONGEST_OUTAGE PATIENCE GAPS [STEP SECONDS]: an empty limit
# is none. A step that waits needs an answer to a request that was sent in its own time.
has_requests() {
    local origin status reached=''
    [[ -e $SEEN/$2.origin ]] || { unknowable "no traffic is called $2"; return; }
    origin=$(<"$SEEN/$2.origin")
    [[ -s $SEEN/$1.$origin.uptime ]] || return "$GAP"
    if (($# > 6)); then
        [[ -s $SEEN/$7.$origin.uptime ]] || return "$GAP"
        reached=$(<"$SEEN/$7.$origin.uptime")
    fi
    on "$origin" there requests_so_far "$SEEN/traffic/$2" >"$HERE/requests"
    status=$?
    ! on "$origin" is_silence $status || return "$GAP"
    ! set_aside_a_teardown "$2" || status=1
    awk -v reached="$reached" -v within="${8:-}" \
        -v is_current=$((status == 0)) -v opened="$(<"$SEEN/$1.$origin.uptime")" -v most="$3" -v longest="$4" \
        -v patience="$5" -v gaps="$6" -v unended="$UNCONFIRMED" -v gap="$GAP" -v unreadable="$UNREADABLE" '
        BEGIN { is_awaited = reached != "" }
        NF == 2 && $1 >= reached && $1 <= reached + within { is_awaited = 0 }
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
            if (failing_since && longest != "") is_awaited = 1
            exit !is_current ? unreadable : !counted || has_gap ? gap : is_awaited ? unended : 0
        }' "$HERE/requests"
}

# set_aside_a_teardown NAME: a pod that is going loses its own network, so the failures since the
# last answer tell nothing of the server. Fails if there is nothing to set aside.
set_aside_a_teardown() {
    local answered
    [[ -e $SEEN/$1.from ]] || return 1
    answered=$(awk 'NF == 2 { last = NR } END { print last + 0; exit last == NR }' "$HERE/requests") || return 1
    ! judge are_staying objects "$(<"$SEEN/$1.from")" uids "$SEEN/$1.senders" || return 1
    sed -i "$((answered + 1)),\$d" "$HERE/requests"
    echo "the requests of $1 failed while its own pod was being torn down" >"$HERE/why"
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
