#!/bin/bash
# Puts $FILE in the place of the node's $COMPONENT, and fails unless it is then the one in use.
set -eu

# Both are named like their programs, whichever unit and wrapper start them.
program_of() {
    readlink "/proc/$(pgrep -xo "$1")/exe"
}

found_by_runtime() {
    local path
    path=$(tr '\0' '\n' <"/proc/$(pgrep -xo containerd)/environ" | sed -n 's/^PATH=//p')
    PATH=$path command -v "$1"
}

wait_until_it_runs() {
    until [[ /proc/$(pgrep -xo "$COMPONENT")/exe -ef $FILE ]]; do
        ((SECONDS < 240)) || { echo "the running $COMPONENT is not the one given" >&2 && exit 1; }
        sleep 1
    done
}

case $COMPONENT in
kubelet) target=$(program_of kubelet) unit=$KUBELET_UNIT ;;
containerd) target=$(program_of containerd) unit=$RUNTIME_UNIT ;;
shim) target=$(found_by_runtime containerd-shim-runc-v2) ;;
runc) target=$(found_by_runtime runc) ;;
esac

chmod 755 "$FILE"
# A mount, because the original may be on a read-only disk.
mount --bind "$FILE" "$target"
if [[ -v unit ]]; then
    systemctl restart "$unit"
    wait_until_it_runs
fi
