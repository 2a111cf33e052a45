# shellcheck shell=bash
# Everything that a pod can leave behind, one thing a line. Follows installed.sh.
shopt -s nullglob

processes=$(list_processes) || exit 2
printf '%s\n' "$processes"
pod_pids=()
while IFS=$'\t' read -r _ cgroup rest; do
    name_and_pid=${rest%% *}
    [[ $cgroup != */kubepods* ]] || pod_pids+=("${name_and_pid##*$'\t'}")
done <<<"$processes"

# each KIND COMMAND...: a census that could not look everywhere must not come back clean.
each() {
    local output line
    output=$("${@:2}") || exit 2
    while read -r line; do
        [[ -z $line ]] || printf '%s\t%s\n' "$1" "$line"
    done <<<"$output"
}

each task eval "$RUNTIME_LIST"
each port ss -Hltunp
each veth ip -o link show type veth

while read -r _ _ device _ point _; do
    printf 'mount\t%s\n' "$point"
    [[ $point != */kubernetes.io[/~]csi/* ]] || printf 'volume\t%s %s\n' "$device" "$point"
done </proc/self/mountinfo
# Under either driver's name: a kubelet that has changed its driver has left the other behind.
tops=("${PODS_CGROUP%.slice}"{,.slice})
[[ $PODS_CGROUP != */pids/* ]] || tops=(/sys/fs/cgroup/*/kubepods{,.slice}) # v1
for top in "${tops[@]}"; do
    [[ ! -L ${top%/*} ]] || continue
    for cgroup in "$top"/{,*/}*pod*/; do
        printf 'cgroup\t%s\n' "${cgroup%/}"
    done
done
for directory in "$KUBELET_ROOT"/pods/*; do
    printf 'directory\t%s\n' "$directory"
done
for directory in "$KUBELET_ROOT"/plugins/kubernetes.io/csi/volumeDevices/staging/*; do
    printf 'staging\t%s\n' "$directory"
done
for lease in /var/lib/cni/networks/*/[0-9]*; do
    read -r sandbox <"$lease"
    printf 'lease\t%s %s\n' "${lease##*/}" "$sandbox"
done 2>/dev/null
for netns in /run/netns/*; do
    members=
    for pid in "${pod_pids[@]}"; do
        [[ $netns -ef /proc/$pid/ns/net ]] && members+=" $pid"
    done
    printf 'netns\t%s%s\n' "${netns##*/}" "$members"
done

# Calico keeps its addresses in the API. Its plugin's own credentials are on every node.
calico_blocks() {
    local config=$CNI_CONF_DIR/calico-kubeconfig server
    [[ -e $config ]] || return 0
    server=$(sed -n 's/^ *server: *//p' "$config" | tr -d '"[]')
    sed -n 's/^ *token: *"\?\([^"]*\).*/Authorization: Bearer \1/p' "$config" |
        curl -fsSk --noproxy '*' --max-time 20 -H @- "$server/apis/crd.projectcalico.org/v1/ipamblocks?pretty=false"
}
each calico calico_blocks
