# shellcheck shell=bash
# From a condition's answers over time to a check's outcome, and from the checks to the exit status.
SHOWED=() MISSING=() OTHERS=() DOUBTS=()

# look CONDITION: $HERE is the folder in which it keeps what it needs for the next look.
look() {
    local HERE=$SEEN/$1 status
    mkdir -p "$HERE"
    "$1"
    status=$?
    echo $status >>"$HERE/answers"
    return $status
}

# answered CONDITION PATTERN: whether any look has given such a status.
answered() {
    grep -qx "$2" "$SEEN/$1/answers"
}

# has_objection CONDITION
has_objection() {
    compgen -G "$SEEN/$1/objection.*" >/dev/null
}

# was_blind CONDITION GAPS
was_blind() {
    answered "$1" "[^0-$GAP].*" || { [[ $2 != allow ]] && answered "$1" "$GAP"; }
}

# unknown CONDITION: says what is known of the reason.
unknown() {
    cat "$SEEN/$1"/objection.* "$SEEN/$1/why" 2>/dev/null
    return "$UNREADABLE"
}

# watch_from_now CONDITION: in the background, until its check comes.
watch_from_now() {
    look "$1"
    keep_looking "$1"
}

keep_looking() {
    while sleep 1 && [[ ! -e $SEEN/$1/stop ]]; do
        look "$1"
        # For the signature once is enough, and every look takes time from a slow node.
        [[ $1 != "$SIGNATURE" ]] || ! was_seen "$1" || break
    done &
    echo $! >"$SEEN/$1/pid"
}

stop_watching() {
    [[ -e $SEEN/$1/pid ]] || return 0
    : >"$SEEN/$1/stop"
    wait "$(<"$SEEN/$1/pid")" || echo "$GAP" >>"$SEEN/$1/answers"
    rm "$SEEN/$1/pid"
}

was_seen() {
    answered "$1" 0 && ! has_objection "$1"
}

# always CONDITION SECONDS [allow]: with `allow`, a source may be down for a part of the time.
always() {
    local deadline=$((SECONDS + $2)) status
    stop_watching "$1"
    while ((SECONDS < deadline)); do
        look "$1"
        sleep 1
    done
    # Only a lease that is renewed after the window vouches for all of it.
    rm -f "$SEEN/$1"/*.lease
    look "$1"
    status=$?
    if has_objection "$1"; then
        unknown "$1"
    elif answered "$1" 1; then
        return 1
    elif was_blind "$1" "${3:-}" || ! answered "$1" "[0$UNCONFIRMED]"; then
        unknown "$1"
    elif ((status == UNCONFIRMED)); then
        await_the_nodes_word "$1"
    fi
}

# eventually CONDITION SECONDS STABLE_SECONDS [allow]
eventually() {
    local deadline=$((SECONDS + $2)) true_since='' came_true=false undated=false began status
    while true; do
        began=$SECONDS
        look "$1"
        status=$?
        if ((status == 0)); then true_since=${true_since:-$SECONDS}; else true_since=; fi
        case $status in 1) undated=false ;; "$GAP") undated=true ;; esac
        [[ -n $true_since ]] && ((SECONDS - true_since >= $3)) && came_true=true
        $came_true && ! has_objection "$1" && return 0
        # The last look must have begun after the deadline: on a slow node, one takes long.
        ((began < deadline)) || break
        sleep 1
    done
    if has_objection "$1"; then
        unknown "$1"
    elif ((status == UNCONFIRMED && $3 == 0)); then
        await_the_nodes_word "$1"
    elif ((status > 1)) || was_blind "$1" "${4:-}" ||
        { ((status == 0)) && { $undated || answered "$1" "$UNCONFIRMED"; }; }; then
        unknown "$1"
    else
        return 1
    fi
}

# The window has closed, so what changes now decides nothing.
await_the_nodes_word() {
    local deadline=$((SECONDS + 60))
    while ((SECONDS < deadline)); do
        sleep 1
        look "$1"
        case $? in 0) return 0 ;; "$UNCONFIRMED") ;; *) break ;; esac
    done
    echo "the node has not confirmed what the API says"
    return "$UNREADABLE"
}

# await SECONDS CONDITION
await() {
    eventually "$2" "$1" 0 || cannot_tell "gave up waiting for $2"
}

# ended_as FAILING_STATUS FAILING_OUTPUT [SOUND_STATUS SOUND_OUTPUT]: of the last command.
ended_as() {
    ended_with "$1" "$2" && return 1
    (($# > 2)) && ended_with "$3" "$4" && return 0
    return "$UNREADABLE"
}

# Of a long output, only the end was recorded.
ended_with() {
    [[ ${STEP_STATUS:-} == "$1" ]] &&
        [[ $STEP_OUTPUT == "$2" || (${#2} -gt 4000 && $STEP_OUTPUT == *"$2") ]]
}

# check NAME ROLE COMMAND...: in the recorded run, a `bug` check failed because of the fault, an
# `unexplained` one failed but not provably for that reason, and a `sound` one did not fail.
check() {
    local active outcome
    "${@:3}"
    outcome=$?
    ((outcome != 1)) || printf '%s\0' "$1" >>"$SEEN/violated"
    case $outcome.$2 in
    0.bug) say "held: $1" && MISSING+=("$1") ;;
    0.*) say "held: $1" ;;
    1.bug) say "VIOLATED: $1" && SHOWED+=("$1") ;;
    1.sound) say "violated, which is not this bug: $1" && OTHERS+=("$1") ;;
    1.*) say "violated, perhaps not by the fault: $1" && DOUBTS+=("$1") ;;
    *.bug) say "unknown: $1" && DOUBTS+=("$1") && MISSING+=("$1") ;;
    *) say "unknown: $1" && DOUBTS+=("$1") ;;
    esac
    while compgen -G "$WORK/trap.*/striking" >/dev/null; do sleep 1; done
    for active in "$WORK"/fault.*/active; do
        [[ -e $active ]] || continue
        active=${active%/*}
        phase "${active##*.}" landed >/dev/null || cannot_tell "the fault was not in place at the end of $1"
    done
}

# stop_if_violated GROUP CHECK...: before a round. The control runs them all.
stop_if_violated() {
    local name
    $CONTROL && return
    for name in "${@:2}"; do
        ! grep -qszxF -e "$name" "$SEEN/violated" || : >"$SEEN/stopped.$1"
    done
}

# still_repeats GROUP
still_repeats() {
    [[ ! -e $SEEN/stopped.$1 ]]
}

# once_each LIST [NAME...]: it keeps each of its names once, and none of these.
once_each() {
    local -n list=$1
    local name other kept=()
    for name in "${list[@]}"; do
        for other in "${@:2}" "${kept[@]}"; do
            [[ $name != "$other" ]] || continue 2
        done
        kept+=("$name")
    done
    list=("${kept[@]}")
}

shows_its_signature() {
    stop_watching "$SIGNATURE"
    look "$SIGNATURE"
    was_seen "$SIGNATURE" || unknown "$SIGNATURE"
}

# shellcheck disable=SC2034 # `finish` reads ANSWER
conclude() {
    # A check that is repeated has failed if any of its rounds has.
    once_each SHOWED
    once_each OTHERS
    once_each MISSING "${SHOWED[@]}"
    once_each DOUBTS "${SHOWED[@]}"
    if ((${#OTHERS[@]} > 0)); then
        cannot_tell "this is another failure: the bug does not break ${OTHERS[*]}"
    elif ((${#SHOWED[@]} == 0)); then
        ((${#DOUBTS[@]} == 0)) || cannot_tell "there is no answer for ${DOUBTS[*]}"
        ANSWER=0 && say "the bug does not show"
    elif ((${#MISSING[@]} > 0)); then
        cannot_tell "this is another failure: the bug breaks ${MISSING[*]} too"
    elif [[ -n $SIGNATURE ]] && ! shows_its_signature; then
        cannot_tell "this is another failure: ${SHOWED[*]} failed without the bug's signature"
    elif $IS_KNOWN_BUG && ((${#DOUBTS[@]} > 0)); then
        cannot_tell "this may be another failure: there is no answer for ${DOUBTS[*]}"
    else
        ANSWER=1 && say "THE BUG SHOWS: ${SHOWED[*]}"
    fi
    exit "$ANSWER"
}
