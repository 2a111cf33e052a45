# shellcheck shell=bash
SNAP_PACKAGE=microk8s SNAP_FILE=$WORK/same.snap
[[ -e /snap/microk8s/current || ! -e /snap/labsnap/current ]] || SNAP_PACKAGE=labsnap
[[ -e /snap/$SNAP_PACKAGE/current ]] || cannot_tell "MicroK8s is not installed"
export PATH=$PATH:/snap/bin:/snap/$SNAP_PACKAGE/current:/snap/$SNAP_PACKAGE/current/bin
# To snapd, installing a copy of the current revision is a refresh.
[[ -e $SNAP_FILE ]] ||
    cp "/var/lib/snapd/snaps/${SNAP_PACKAGE}_$(readlink "/snap/$SNAP_PACKAGE/current").snap" "$SNAP_FILE"
