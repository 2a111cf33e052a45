# shellcheck shell=bash
# A census of what pods have left on the node.

# leftovers: "KIND WHAT on NODE" for what pods have left, not counting veths, ports or profiles.
leftovers() {
    local uids
    uids=$(list 'pods -A' '{.metadata.uid} {.metadata.annotations.kubernetes\.io/config\.mirror}') &&
        on_each_node leftovers_of_node "$uids ${uids//-/_}" || return "$GAP"
}

leftovers_of_node() {
    local left
    left=$(there census "$1") || return
    [[ -z $left ]] || echo "$left"
    there abandoned_networks /run/netns /var/lib/cni/networks "$left"
}

# census UIDS: what belongs to no such pod, or to no container that the runtime knows.
census() {
    local uids=$1 tasks thing id
    tasks=$(eval "$RUNTIME_LIST" 2>/dev/null) || return 1
    {
        ps -e -ww -o stat=,pid=,cgroup= --sort=start_time,pid |
            awk '$1 !~ /^Z/ && match($3, /\/kubepods[^;,]*/) {print "process", $2, substr($3, RSTART, RLENGTH)}'
        pgrep -af "^\S*$RUNTIME_SHIM" | sed 's/^/shim /'
        find "$PODS_CGROUP" -maxdepth 2 -type d | sed 's/^/cgroup /'
        find "$KUBELET_ROOT/pods" -mindepth 1 -maxdepth 1 | sed 's/^/directory /'
        findmnt -rno TARGET | grep -E "/kubelet/pods/|$RUNTIME_MOUNTS" | sed 's/^/mount /'
    } | while read -r thing; do
        if [[ $thing =~ pods?/?([0-9a-f]{8}[0-9a-f_-]{24,28}) && $uids != *"${BASH_REMATCH[1]}"* ]]; then
            echo "$thing on $TARGET"
        elif [[ $thing =~ [0-9a-f]{64} ]] && id=${BASH_REMATCH[0]} && [[ $tasks != *$id* ]]; then
            echo "$thing on $TARGET"
        fi
    done
    # A CSI volume is mounted once for the node, for as long as any pod has it.
    findmnt -rno MAJ:MIN,TARGET | awk -v node="$TARGET" '/~csi\// {used[$1]} /\/globalmount$/ {staged[$1] = $2}
        END {for (device in staged) if (!(device in used)) print "mount", staged[device], "on", node}'
    # A block volume is mapped outside its pod's folder, at a path that ends in the pod's UID.
    findmnt -rno TARGET | awk -v node="$TARGET" -v uids="${uids//$'\n'/ }" '
        { point = $0 }
        !sub(/.*\/plugins\/.*\/volumeDevices\//, "") { next }
        { parts = split($0, part, "/"); uid = part[parts] }
        part[1] == "staging" { staged[point] = part[2]; next }
        part[1] == "publish" { published[part[2]] }
        length(uid) == 36 && uid ~ /^[0-9a-f-]+$/ && !index(uids, uid) { print "mount", point, "on", node }
        END { for (point in staged) if (!(staged[point] in published)) print "mount", point, "on", node }'
}

# abandoned_networks NETNS_FOLDER LEASES_FOLDER LEFT: what only leftovers use, or nothing does.
abandoned_networks() {
    local tasks file pid sandbox
    tasks=$(eval "$RUNTIME_LIST" 2>/dev/null) || return 1
    for file in "$1"/cni-*; do
        [[ -e $file ]] || continue
        for pid in $(ip netns pids "${file##*/}" 2>/dev/null); do
            [[ $3 == *"process $pid "* ]] || continue 2
        done
        echo "netns ${file##*/} on $TARGET"
    done
    for file in "$2"/*/[0-9]*; do
        sandbox=$(grep -soE '^[0-9a-f]{64}' "$file") || continue
        [[ $tasks == *$sandbox* && $3 != *$sandbox* ]] || echo "lease ${file##*/} on $TARGET"
    done
}

# counting_leases COMMAND...: only host-local keeps its addresses where the census looks.
counting_leases() {
    if there test -e "$CNI_CONF_DIR/calico-kubeconfig"; then
        unknowable "this script does not look for Calico's addresses"
    else
        "$@"
    fi
}

# has_no_leftovers KIND OBJECTS: both may be empty. What goes within 20 s is normal cleanup.
has_no_leftovers() {
    local began deadline='' found lasting='' pods=.
    if [[ -n $2 ]]; then
        about "$2" write_pod_uids to "$HERE/pods" || return
        pods=$(<"$HERE/pods")
    fi
    while true; do
        began=$SECONDS
        found=$(leftovers) || return
        if [[ $found =~ /globalmount|/volumeDevices/staging/ ]]; then
            echo "$found" >"$HERE/census"
            judge drop_claimed_volumes file "$HERE/census" || return
            found=$(<"$HERE/census")
        fi
        found=$(grep "^$1" <<<"$found" | grep -E "$pods") || return 0
        lasting=$(grep -Fx "$lasting" <<<"$found") || lasting=$found deadline=
        # From the end of the first look to the start of the last, for a busy node is slow to list.
        ((began < ${deadline:=$((SECONDS + 20))})) || break
        sleep 2
    done
    echo "left behind: $(head -n 3 <<<"$lasting" | cut -c 1-160)"
    return 1
}
