# shellcheck shell=bash
# shellcheck disable=SC2015 # `a && b || cannot_tell` is meant: either failure ends the run
# How a reproducer runs: its options, its steps and its way back.
TARGET=node1

say() {
    printf '%4d s  %s\n' "$SECONDS" "$*"
}

cannot_tell() {
    echo "CANNOT TELL: $*" >&2
    exit 125
}

start() {
    local option answer=
    CONTROL=false UNDO=()
    for option; do
        case $option in
        --control) CONTROL=true ;;
        --yes) answer=y ;;
        *) cannot_tell "usage: $0 [--control] [--yes]" ;;
        esac
    done
    ((EUID == 0)) || cannot_tell "this needs root"
    if [[ -z $answer ]]; then
        read -rp "This breaks $HOSTNAME on purpose, and may lose its data. Go on? [y/N] " answer
    fi
    [[ $answer == [yY]* ]] || cannot_tell "nothing was touched; --yes goes on without asking"
    WORK=$(mktemp -d /var/tmp/reproduce.XXXXXX) || exit 125
    # What is seen is kept in memory, because a fault may fill the disk.
    export WORK SEEN=/run/${WORK##*/}
    trap finish EXIT
    trap 'exit 125' INT TERM HUP
    mkdir -m 700 "$SEEN" && unpack || cannot_tell "cannot write to $SEEN and $WORK"
    find_kubernetes
    retry 120 api_is_ready || cannot_tell "kubectl cannot reach a ready API server"
    find_nodes
}

# The lab's nodes were called node1, node2 and so on. Here they are $NODE1_NAME and so on.
with_real_names() {
    perl -pe 's{\bnode(\d+)\b}{$ENV{"NODE$1_NAME"} // $&}ge'
}

# on NODE COMMAND...: what the command does `there`, it does on that node, and otherwise on node1.
on() {
    local TARGET=$1
    "${@:2}"
}

# there COMMAND...
there() {
    send "$@" </dev/null
}

# on_each_node COMMAND...: up to the first on which it fails.
on_each_node() {
    local number
    for ((number = 1; number <= NODES; number++)); do
        on "node$number" "$@" || return
    done
}

# The newest undo comes first. After one that fails, the node is not to be trusted.
finish() {
    local status=$? index
    trap '' INT TERM HUP
    jobs -p | xargs -r kill 2>/dev/null
    say "cleaning up"
    for ((index = ${#UNDO[@]} - 1; index >= 0; index--)); do
        eval "${UNDO[index]}" >/dev/null || { echo "could not undo: ${UNDO[index]}" >&2 && status=125; }
    done
    rm -rf "$WORK" "$SEEN"
    # Anything else would be an accident, and must not pass for an answer.
    [[ $status == "${ANSWER:-}" ]] || status=125
    exit "$status"
}

# on_exit COMMAND...
on_exit() {
    UNDO+=("$(printf '%q ' "$@")")
}

# retry SECONDS COMMAND...
retry() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 1
    done
}

api_is_ready() {
    kubectl --request-timeout=20s get --raw /readyz &>/dev/null
}

# in_bash SECONDS SCRIPT [VARIABLE=VALUE...]: on stdin, so that its `pgrep -f` does not find itself.
in_bash() {
    printf 'cd; (eval %q) </dev/null\n' "$2" | timeout -k 5 "$1" env "${@:3}" bash -s
}

# attempt SECONDS SCRIPT [VARIABLE=VALUE...]: the run goes on, whatever the exit status.
attempt() {
    there in_bash "$@" >"$SEEN/step.out"
    STEP_STATUS=$?
    ! is_silence $STEP_STATUS || cannot_tell "$TARGET gave no answer"
    STEP_OUTPUT=$(tr -d '\0' <"$SEEN/step.out")
    [[ -z $STEP_OUTPUT ]] || printf '%s\n' "$STEP_OUTPUT"
    # What the script has left in the background may still write to that file.
    rm "$SEEN/step.out"
    disturb
}

# run SECONDS SCRIPT
run() {
    attempt "$1" "set -e; $2"
    ((STEP_STATUS == 0)) || cannot_tell "this failed: $2"
}

# apply NAME SECONDS: the manifests are on the standard input.
apply() {
    local file=$WORK/$1.yaml
    with_real_names |
        sed -E "s#image: (docker.io/library/)?busybox(:stable|:latest)?\$#image: $IMAGE#" >"$file"
    on_exit remove "$file"
    # As in the lab. On the client's side, a large definition would not fit in its annotation.
    retry "$2" kubectl apply --server-side --force-conflicts -f "$file" || cannot_tell "kubectl apply failed"
    disturb
}

# The bug may well keep a pod from going, and that must not spoil the answer.
remove() {
    retry 120 api_is_ready && kubectl delete --ignore-not-found --cascade=foreground --timeout=2m -f "$1" ||
        echo "these are not all gone: $(grep '^  name:' "$1" | xargs)" >&2
}

# put PATH MODE: the standard input. Whole, because the kubelet would act on half a file.
put() {
    mkdir -p "${1%/*}/" && cat >"$1.new" && chmod "$2" "$1.new" && mv -T "$1.new" "$1"
}

# write_file PATH MODE: it is as it was again at the end.
write_file() {
    local copy=$WORK/preserved.${#UNDO[@]}
    there copy_if_any "$1" "$copy" || cannot_tell "cannot copy $1"
    on_exit on "$TARGET" there put_back "$copy" "$1"
    with_real_names | send put "$1" "$2" || cannot_tell "cannot write $1"
    disturb
}

copy_if_any() {
    [[ ! -e $1 && ! -L $1 ]] || cp -a "$1" "$2"
}

put_back() {
    if [[ -e $1 || -L $1 ]]; then cp -a "$1" "$2"; else rm -f "$2"; fi
}

# inject NUMBER FAULT CONTROL_SECONDS [VARIABLE=VALUE...]: the control idles instead, unless "same".
inject() {
    arm "$@" || return 0
    phase "$1" inject && phase "$1" landed || cannot_tell "$2 did not land"
    disturb
}

# arm: all that comes before an injection. It fails if the control has idled instead.
arm() {
    local fault=$WORK/fault.$1
    if $CONTROL && [[ $3 != same ]]; then
        say "the control: idling for $3 s instead"
        sleep "$3"
        return 1
    fi
    mkdir "$fault" && echo "$TARGET" >"$fault/node"
    there put "$fault/notes" 644
    { printf 'export %q\n' "STATE=$fault" "${@:4}" && declare -f "$2" && echo "$2 \"\$1\""; } |
        send put "$fault/run" 644
    phase "$1" prepare || cannot_tell "$2 cannot start"
    phase "$1" landed >/dev/null
    (($? == 1)) || cannot_tell "$2 seems to be in place already"
    on_exit undo "$1"
    phase "$1" lasts
    (($? == 1)) || touch "$fault/active"
}

# phase NUMBER NAME
phase() {
    on "$(<"$WORK/fault.$1/node")" there timeout 900 bash "$WORK/fault.$1/run" "$2"
}

# undo NUMBER: fails if the fault was never seen to act, or is still in place afterwards.
undo() {
    local proven=true
    rm "$WORK/fault.$1/active" 2>/dev/null || return 0
    phase "$1" witness || proven=false
    phase "$1" undo || return 1
    disturb
    phase "$1" landed >/dev/null
    (($? == 1)) && $proven
}
