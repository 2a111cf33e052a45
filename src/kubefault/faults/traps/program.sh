# shellcheck shell=bash

# The file of the process $TRAPPED, which need not be running.
program_of_trapped() {
    local name=$TRAPPED pid file
    case $name in
    runtime) name=$RUNTIME_PROCESS ;;
    shim | runc) COMPONENT=$name program_path || fail "cannot find the $name of a runtime that is down"; return ;;
    /*) echo "$name" && return ;;
    esac
    if pid=$(PROCESS=$TRAPPED find_process 2>/dev/null); then
        # The path leads elsewhere for a program in a container, and for one that has been replaced.
        file=$(readlink "/proc/$pid/exe")
        if [[ $file -ef /proc/$pid/exe ]]; then echo "$file"; else echo "/proc/$pid/exe"; fi
    else
        PATH=$PATH:/opt/kubefault/bin:/opt/cni/bin:/usr/lib/cni command -v -- "$name" ||
            fail "the node has no program $name"
    fi
}
