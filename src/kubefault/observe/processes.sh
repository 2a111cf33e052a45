# shellcheck shell=bash
# One line for each shim and each process in a pod's cgroup. It runs every second on an emulated
# CPU, so it starts no program.
pod_pids=()
for proc in /proc/[0-9]*; do
    read -r cgroup <"$proc/cgroup" && [[ $cgroup != 0::/ ]] || continue
    read -r stat <"$proc/stat" || continue
    [[ $cgroup == */kubepods* || $stat == *'(containerd-shim)'* ]] || continue
    mapfile -td '' -n 12 words <"$proc/cmdline" || continue
    # The kubelet mounts each container's termination log from a folder named after it.
    name=
    if [[ $cgroup == */kubepods* ]]; then
        mapfile -t mounts <"$proc/mountinfo" || continue
        for mount in "${mounts[@]}"; do
            if [[ $mount == */pods/*/containers/* ]]; then
                name=${mount#*/containers/}
                break
            fi
        done
        pod_pids+=("${proc##*/}")
    fi
    command=${words[*]}
    printf 'process\t%s\t%s\t%s\t%s\n' "$cgroup" "${name%%/*}" "$stat" "${command//$'\n'/ }"
done 2>/dev/null
true
