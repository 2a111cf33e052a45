# shellcheck shell=bash
# containerd-env is read after the wrapper's own PATH line, and so brings the bug or the fix.
# shellcheck disable=SC2016
case $FIRST in
revision) folder='$SNAP' wanted='x?[0-9]+' ;;
current) folder=/snap/$SNAP_PACKAGE/current wanted=current ;;
esac
add_args containerd-env "PATH=$folder/bin:\$PATH"
systemctl restart "$RUNTIME_UNIT"
path=$(tr '\0' '\n' <"/proc/$(systemctl show --value -p MainPID "$RUNTIME_UNIT")/environ" | grep ^PATH=)
[[ $path =~ ^PATH=/snap/$SNAP_PACKAGE/$wanted/bin: ]] || die "the runtime's PATH should begin with $folder/bin: $path"

# The snap's own pods have the old path on record until they are made anew.
if [[ $FIRST == current ]]; then
    any_kubectl --kubeconfig "/var/snap/$SNAP_PACKAGE/current/credentials/kubelet.config" \
        delete pod -n kube-system --field-selector "spec.nodeName=$HOSTNAME" --timeout 5m
fi
