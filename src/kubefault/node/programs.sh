# shellcheck shell=bash
# Putting another file in the place of the node's $COMPONENT.

# cover_program FILE PATH: with a mount, because the original may be on a read-only disk.
cover_program() {
    chmod 755 "$1"
    mount --bind "$1" "$2"
    restart_program
}

# install_program FILE: for good, and only if it then runs.
install_program() {
    local path
    path=$(program_path)
    cover_program "$1" "$path"
    echo "$1 $path none bind" >>/etc/fstab
    wait_until_in_use "$1" 240
}

# The kubelet and the runtime are named like their programs, whichever unit and wrapper start them.
program_path() {
    case $COMPONENT in
    shim) found_by_runtime "$RUNTIME_SHIM" ;;
    runc) found_by_runtime "$OCI_RUNTIME" ;;
    *) readlink "/proc/$(pgrep -xo "$COMPONENT")/exe" ;;
    esac
}

found_by_runtime() {
    local path
    path=$(tr '\0' '\n' <"/proc/$(pgrep -xo "$RUNTIME_PROCESS")/environ" | sed -n 's/^PATH=//p')
    PATH=$path command -v "$1"
}

restart_program() {
    case $COMPONENT in
    kubelet) systemctl restart "$KUBELET_UNIT" ;;
    "$RUNTIME_PROCESS") systemctl restart "$RUNTIME_UNIT" ;;
    esac
}

# wait_until_in_use FILE SECONDS: the shim and runc have no process of their own to wait for.
wait_until_in_use() {
    local deadline=$((SECONDS + $2))
    [[ $COMPONENT == kubelet || $COMPONENT == "$RUNTIME_PROCESS" ]] || return 0
    until [[ /proc/$(pgrep -xo "$COMPONENT")/exe -ef $1 ]]; do
        ((SECONDS < deadline)) || { echo "the running $COMPONENT is not $1" >&2 && return 1; }
        sleep 1
    done
}
