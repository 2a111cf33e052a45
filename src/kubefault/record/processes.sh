# shellcheck shell=bash
# One line for each shim and each process in a pod's cgroup. It runs every second on an emulated
# CPU, so it starts no program.
pod_pids=()
termination_log='/pods/[^/]+/containers/([^/]+)/'
# Most processes are the kernel's threads, which are in the root cgroup.
mapfile -t root_pids 2>/dev/null <"${PODS_CGROUP%/*}/cgroup.procs"
for pid in "${root_pids[@]}"; do
    is_in_root[pid]=1
done
for proc in /proc/[0-9]*; do
    pid=${proc#/proc/}
    [[ -z ${is_in_root[pid]:-} ]] || continue
    # Under cgroup v1 there is a line for each hierarchy, and not all of them have the pods.
    while read -r cgroup && [[ $cgroup != @(0:|*:pids):* ]]; do :; done <"$proc/cgroup" || continue
    read -r stat <"$proc/stat" || continue
    [[ $cgroup == */kubepods* || $stat == *"(${RUNTIME_SHIM:0:15})"* ]] || continue
    mapfile -td '' -n 12 words <"$proc/cmdline" || continue
    # The kubelet mounts each container's termination log from a folder named after it.
    name=
    if [[ $cgroup == */kubepods* ]]; then
        mapfile -d '' mounts <"$proc/mountinfo" || continue
        [[ ! ${mounts[0]:-} =~ $termination_log ]] || name=${BASH_REMATCH[1]}
        pod_pids+=("$pid")
    fi
    command=${words[*]}
    printf 'process\t%s\t%s\t%s\t%s\n' "$cgroup" "$name" "$stat" "${command//$'\n'/ }"
done 2>/dev/null
true
