# shellcheck shell=bash
# Containers' logs. The kubelet removes one with its container, so each node has a reader throughout.

# note_logs FOLDERS WINDOW
note_logs() {
    on_each_node fetch_logs "$1" >/dev/null
}

fetch_logs() {
    there read_logs "$WORK/logs.$TARGET.$1" "$1" "$(<"$WORK/logs.pl")"
}

# read_logs FILE FOLDERS READER: prints the file once it is current. The reader ends when the file is gone.
read_logs() {
    local boot now tries
    read -r boot </proc/sys/kernel/random/boot_id
    read -r now _ </proc/uptime
    for ((tries = 0; tries < 120; tries++)); do
        # shellcheck disable=SC2094 # flock does not read it
        PODS=$2 setsid -f flock -n "$1" perl <<<"$3" >>"$1" 2>/dev/null
        command sleep 0.25
        if awk -v boot="${boot//-/}" -v now="$now" '$1 == "swept" && $2 == boot && $3 >= now {is = 1} END {exit !is}' "$1"; then
            grep -av '^swept' "$1"
            echo swept
            return
        fi
    done
    return 1
}

# pods_logged WINDOW OBJECTS FOLDERS GAPS [OPTION VALUE]...
pods_logged() {
    local pods=$HERE/logging node name=container.${2//[^[:alnum:]]/_}.${*: -1}
    name=${name//[^[:alnum:]._]/_} name=${name:0:200}
    about "$2" write_logging_pods to "$pods" "${@:5}"
    case $? in
    0) rm -f "$HERE/objection.$name" ;;
    1) object_to "$name" "no $2 has had that container" ;;
    *) return "$UNREADABLE" ;;
    esac
    # shellcheck disable=SC2013 # a node's name is one word
    for node in $(awk '!seen[$3]++ {print $3}' "$pods"); do
        on "$node" fetch_logs "$3" >"$pods.$node" || : >"$pods.$node"
    done
    judge has_log_lines pods "$pods" window "$1" gaps "$4" "${@:5}"
}
