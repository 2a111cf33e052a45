# shellcheck shell=bash
# A census of what pods have left on the node.

# leftovers [LISTER...]: "KIND WHAT on NODE" for what pods have left, and what each LISTER adds.
leftovers() {
    local uids lister
    uids=$(list 'pods -A' '{.metadata.deletionTimestamp} {.metadata.uid} {.metadata.annotations.kubernetes\.io/config\.mirror}') &&
        on_each_node leftovers_of_node "$uids"$'\n'"${uids//-/_}" || return "$GAP"
    for lister; do
        "$lister" || return
    done
}

leftovers_of_node() {
    local tasks left calico
    tasks=$(there runtime_tasks) && left=$(there census "$1" "$tasks") && calico=$(calico_leases) || return
    [[ -z $left ]] || echo "$left"
    there abandoned_networks /run/netns /var/lib/cni/networks "$left" "$tasks" "$calico"
}

runtime_tasks() {
    eval "$RUNTIME_LIST" 2>/dev/null
}

# census PODS TASKS: what belongs to no live pod or container. The line of a pod that is being
# deleted starts with a date, and such a pod is live only while one of its containers is.
census() {
    local uids tasks=$2 processes thing uid id tops=("${PODS_CGROUP%.slice}"{,.slice})
    local pod='pods?/?([0-9a-f]{8}[0-9a-f_-]{24,28})'
    local staging=$KUBELET_ROOT/plugins/kubernetes.io/csi/volumeDevices/staging
    [[ $PODS_CGROUP != */pids/* ]] || tops=(/sys/fs/cgroup/*/kubepods{,.slice}) # v1
    uids=$(grep '^ ' <<<"$1")
    processes=$(ps -e -ww -o stat=,pid=,cgroup= --sort=start_time,pid |
        awk '$1 !~ /^Z/ && match($3, /\/kubepods[^;,]*/) {print "process", $2, substr($3, RSTART, RLENGTH)}')
    while read -r thing; do
        [[ $thing =~ $pod.*([0-9a-f]{64}) ]] || continue
        uid=${BASH_REMATCH[1]} id=${BASH_REMATCH[2]}
        [[ $1 == *$uid* ]] || tasks=${tasks//$id/}
        [[ $tasks != *$id* ]] || uids+=" $uid ${uid//_/-}"
    done <<<"$processes"
    {
        echo "$processes"
        pgrep -af "^\S*$RUNTIME_SHIM" | sed 's/^/shim /'
        find "${tops[@]}" -maxdepth 2 -type d 2>/dev/null | sed 's/^/cgroup /'
        find "$KUBELET_ROOT/pods" -mindepth 1 -maxdepth 1 | sed 's/^/directory /'
        findmnt -rno TARGET | grep -E "/kubelet/pods/|$RUNTIME_MOUNTS" | sed 's/^/mount /'
    } | while read -r thing; do
        if [[ $thing =~ $pod && $uids != *"${BASH_REMATCH[1]}"* ]]; then
            echo "$thing on $TARGET"
        elif [[ $thing =~ [0-9a-f]{64} ]] && id=${BASH_REMATCH[0]} && [[ $tasks != *$id* ]]; then
            echo "$thing on $TARGET"
        fi
    done
    # A CSI volume is mounted once for the node, for as long as any pod has it.
    findmnt -rno MAJ:MIN,TARGET | awk -v node="$TARGET" '/~csi\// {used[$1]} /\/globalmount$/ {staged[$1] = $2}
        END {for (device in staged) if (!(device in used)) print "mount", staged[device], "on", node}'
    # A block volume is mapped outside its pod's folder, at a path that ends in the pod's UID.
    # A driver need mount nothing to stage one, but the kubelet keeps a folder for it.
    {
        findmnt -rno TARGET | sed 's/^/mount /'
        find "$staging" -mindepth 1 -maxdepth 1 2>/dev/null | sed 's/^/directory /'
    } | awk -v node="$TARGET" -v uids="${uids//$'\n'/ }" '
        { thing = $0 }
        !sub(/.*\/plugins\/.*\/volumeDevices\//, "") { next }
        { parts = split($0, part, "/"); uid = part[parts] }
        part[1] == "staging" { staged[thing] = part[2]; next }
        part[1] == "publish" { published[part[2]] }
        length(uid) == 36 && uid ~ /^[0-9a-f-]+$/ && !index(uids, uid) { print thing, "on", node }
        END { for (thing in staged) if (!(staged[thing] in published)) print thing, "on", node }'
}

# abandoned_networks NETNS_FOLDER LEASES_FOLDER LEFT TASKS MORE_LEASES: what only leftovers use, or
# nothing does. Each line says whose it was, if that is known.
abandoned_networks() {
    local veths ports file pid sandbox address row name netns
    local -A owner=() in_use=() owner_of_netns=()
    veths=$(ip -o link show type veth) && ports=$(ss -Hltunp) || return 1
    while read -r row; do
        [[ ! $row =~ ^process\ ([0-9]+).*(pod[0-9a-f_-]{32,36}) ]] || owner[${BASH_REMATCH[1]}]=" of ${BASH_REMATCH[2]}"
    done <<<"$3"
    for file in "$1"/*; do
        [[ -e $file ]] || continue
        name=${file##*/}
        for pid in $(ip netns pids "$name" 2>/dev/null); do
            if [[ -n ${owner[$pid]:-} ]]; then
                owner_of_netns[$name]=${owner[$pid]}
            elif grep -qs /kubepods "/proc/$pid/cgroup"; then
                in_use[$name]=1
            fi
        done
        [[ $name != cni-* || -n ${in_use[$name]:-} ]] || echo "netns $name${owner_of_netns[$name]:-} on $TARGET"
    done
    while read -r _ name row; do
        [[ $row == *master* || $name == cali* ]] || continue
        [[ ! $row =~ master\ (docker0|br-[0-9a-f]{12}|lx[cd]br|podman|virbr) ]] || continue
        netns=none
        [[ ! $row =~ link-netns\ ([^ ]+) ]] || netns=${BASH_REMATCH[1]}
        [[ -n ${in_use[$netns]:-} ]] || echo "veth ${name%%[:@]*}${owner_of_netns[$netns]:-} on $TARGET"
    done <<<"$veths"
    {
        echo "$5"
        for file in "$2"/*/[0-9]*; do
            [[ ! -e $file ]] || echo "${file##*/} $(grep -soE '^[0-9a-f]{64}' "$file")"
        done
    } | while read -r address sandbox; do
        [[ -z $address || (-n $sandbox && $4 == *$sandbox* && $3 != *$sandbox*) ]] ||
            echo "lease $address${sandbox:+ of $sandbox} on $TARGET"
    done
    while read -r name _ _ _ address row; do
        for pid in "${!owner[@]}"; do
            [[ $row != *"pid=$pid,"* ]] || { echo "port $name $address${owner[$pid]} on $TARGET" && break; }
        done
    done <<<"$ports"
}

# calico_leases: "ADDRESS SANDBOX" for each that this node's pods were given. They are in the API.
calico_leases() {
    local name=${TARGET^^}_NAME
    there test -e "$CNI_CONF_DIR/calico-kubeconfig" || return $(($? != 1))
    judge write_calico_leases node "${!name}" to "$HERE/calico" && cat "$HERE/calico"
}

duplicate_pods() {
    judge write_duplicates to "$HERE/duplicates" && cat "$HERE/duplicates"
}

# has_no_leftovers KIND OBJECTS [LISTER...]: both may be empty. What goes within 20 s is normal cleanup.
has_no_leftovers() {
    local began deadline='' found lasting='' pods=.
    local of_no_known_pod='^(?!.*(pods?/?[0-9a-f]{8}|/[0-9a-f-]{36} on)).'
    if [[ -n $2 ]]; then
        about "$2" write_pod_ids to "$HERE/pods" || return
        pods=$(<"$HERE/pods")
    fi
    while true; do
        began=$SECONDS
        found=$(leftovers "${@:3}") || return
        if [[ $found =~ /globalmount|/volumeDevices/staging/ ]]; then
            echo "$found" >"$HERE/census"
            judge drop_claimed_volumes file "$HERE/census" || return
            found=$(<"$HERE/census")
        fi
        found=$(grep "^$1" <<<"$found" | grep -P "$pods|$of_no_known_pod") || return 0
        lasting=$(grep -Fx "$lasting" <<<"$found") || lasting=$found deadline=
        # From the end of the first look to the start of the last, for a busy node is slow to list.
        ((began < ${deadline:=$((SECONDS + 20))})) || break
        sleep 2
    done
    found=$(grep -P "$pods" <<<"$lasting") || unknowable "left behind by an unknown pod: ${lasting%%$'\n'*}" || return
    echo "left behind: $(head -n 3 <<<"$found" | cut -c 1-160)"
    return 1
}
