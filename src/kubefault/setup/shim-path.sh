# shellcheck shell=bash
# As before MicroK8s 1.28. This file is read after the wrapper's own PATH line, and undoes its fix.
# shellcheck disable=SC2016
add_args containerd-env 'PATH=$SNAP/bin:$PATH'
systemctl restart "$RUNTIME_UNIT"
path=$(tr '\0' '\n' <"/proc/$(systemctl show --value -p MainPID "$RUNTIME_UNIT")/environ" | grep ^PATH=)
[[ $path =~ ^PATH=/snap/$SNAP_PACKAGE/x?[0-9]+/bin: ]] || die "the runtime should have a revision first: $path"
