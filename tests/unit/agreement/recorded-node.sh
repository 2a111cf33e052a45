# shellcheck shell=bash
# shellcheck disable=SC2034 # the script's own functions read these variables
# A node whose programs answer from ./output, which is that of kubefault's own census.
export WORK=$PWD SEEN=$PWD HERE=$PWD NODE1_NAME=node1 RUNTIME_SHIM=containerd-shim
NODES=1 RUNTIME_LIST='rows task' RUNTIME_MOUNTS=/run/containerd/ CNI_CONF_DIR=$PWD
KUBELET_ROOT=/var/lib/kubelet PODS_CGROUP=/sys/fs/cgroup/kubepods.slice

rows() { sed -n "s/^$1\t//p" output; }
list() { cat listed; }
ps() { rows process | awk -F'\t' '{ split($3, stat, " "); print "S", stat[1], $1 }'; }
pgrep() { rows process | awk -F'\t' '$1 !~ /kubepods/ { split($3, stat, " "); print stat[1], $4 }'; }
findmnt() { [[ $2 != TARGET ]] || rows mount; }
ss() { rows port; }
ip() { if [[ $1 == netns ]]; then cat "netns/$3"; else rows veth; fi; }

find() {
    while [[ $1 != -* ]]; do
        rows '\(cgroup\|directory\)' | grep "^$1/"
        shift
    done
}

unset SECONDS
SECONDS=0
sleep() { SECONDS=$((SECONDS + 30)); }
