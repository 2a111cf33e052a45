# shellcheck shell=bash
# shellcheck disable=SC2015 # `a && b || cannot_tell` is meant: either failure ends the run
# This node is node1. It reaches the others with ssh, at $NODE2 and so on.
SSH=${SSH:-ssh}

# Those that the user has not placed take the remaining nodes, in the order of their names.
find_nodes() {
    local listed number address
    listed=$(list nodes '{.metadata.name} {.status.nodeInfo.bootID} {.status.addresses[?(@.type=="InternalIP")].address}' | sort -V)
    (($(grep -c . <<<"$listed") == NODES)) ||
        cannot_tell "this needs $NODES nodes, and found: $(cut -d' ' -f1 <<<"$listed" | xargs)"
    claim_node 1
    for ((number = 2; number <= NODES; number++)); do
        address=NODE$number
        [[ -z ${!address:-} ]] || claim_node $number
    done
    for ((number = 2; number <= NODES; number++)); do
        address=NODE$number
        [[ -z ${!address:-} ]] || continue
        read -r _ _ "${address?}" _ <<<"$listed"
        claim_node $number
    done
    list_processes_everywhere
}

# claim_node NUMBER: takes it off $listed. Its boot ID tells which it is, whatever it is reached by.
claim_node() {
    local boot name
    boot=$(on "node$1" there boot_id) ||
        cannot_tell "cannot log in to node$1 as root; set NODE$1=host, or SSH=\"ssh -i key\""
    (($1 == 1)) || on_exit on "node$1" there rm -rf "$WORK"
    name=$(awk -v boot="$boot" '$2 == boot {print $1; exit}' <<<"$listed")
    [[ -n $name ]] || cannot_tell "node$1 is not a node of this cluster, or it is named twice"
    listed=$(awk -v name="$name" '$1 != name' <<<"$listed")
    export "NODE$1_NAME=$name"
    say "node$1 is $name"
}

boot_id() {
    cat /proc/sys/kernel/random/boot_id
}

# The judge runs that file. From now on it lists the processes of all nodes, or fails.
list_processes_everywhere() {
    local script
    script=$(<"$WORK/processes.sh")
    {
        declare -p TARGET SSH "${!NODE@}"
        declare -f on on_each_node there send serve in_bash cannot_tell find_kubernetes
        printf 'on_each_node there in_bash 60 %q\n' "$script"
    } >"$WORK/processes.sh"
}

# send COMMAND...: to $TARGET, with the standard input. It is a program, or a function that calls
# no other. Nothing is on a command line, where a scenario's `pgrep -f` would find it.
send() {
    if [[ $TARGET == node1 ]]; then
        "$@"
        return $? # a bare one, in a trap on EXIT, gives the script's status
    fi
    local address=${TARGET^^}
    {
        declare -p WORK SEEN TARGET "${!NODE@}"
        declare -f serve cannot_tell find_kubernetes "$1"
        echo "serve $(printf '%q ' "$@"); exit"
        cat
    } | $SSH -o BatchMode=yes -o StrictHostKeyChecking=accept-new -o LogLevel=ERROR \
        -o ConnectTimeout=20 -o ServerAliveInterval=10 -o ServerAliveCountMax=3 \
        -o ControlMaster=auto -o "ControlPath=$SEEN/ssh.%C" -o ControlPersist=60 \
        "root@${!address}" bash -s
}

# serve COMMAND...: the far end. Into files, or ssh would wait for what is left in the background.
serve() {
    local status
    [[ -d $WORK ]] || mkdir -m 700 "$WORK"
    [[ -O $WORK ]] || cannot_tell "$WORK on $TARGET is not root's"
    find_kubernetes
    "$@" >"$SEEN.$$.out" 2>"$SEEN.$$.err"
    status=$?
    cat "$SEEN.$$.out"
    cat "$SEEN.$$.err" >&2
    rm "$SEEN.$$".{out,err}
    return $((status == 255 ? 254 : status))
}

# is_silence STATUS: whether it means that $TARGET gave no answer. Only ssh itself exits 255.
is_silence() {
    [[ $TARGET != node1 && $1 == 255 ]]
}

# reboot_and_wait NUMBER FAULT CONTROL_SECONDS [VARIABLE=VALUE...]: of another node.
reboot_and_wait() {
    local boot
    arm "$@" || return 0
    # The only undo would be another reboot.
    rm -f "$WORK/fault.$1/active"
    boot=$(there boot_id) && phase "$1" inject && retry 900 phase "$1" landed &>/dev/null ||
        cannot_tell "$TARGET has not rebooted, or not as it should"
    note_reboot "$boot"
}
