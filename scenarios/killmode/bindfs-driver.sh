#!/bin/bash
# A FlexVolume driver. The kubelet runs it, so the FUSE daemon that it starts is in the kubelet's
# unit, unless the volume has the option `daemon: scope`.
set -eu

case $1 in
init)
    echo '{"status": "Success", "capabilities": {"attach": false}}'
    exit
    ;;
mount)
    launcher=()
    [[ $3 != *'"daemon":"scope"'* ]] || launcher=(systemd-run --scope --quiet)
    mkdir -p /srv/volume
    echo hello >/srv/volume/file
    "${launcher[@]}" bindfs /srv/volume "$2" </dev/null >/dev/null 2>&1
    ;;
unmount)
    umount --lazy "$2"
    ;;
*)
    echo '{"status": "Not supported"}'
    exit 1
    ;;
esac
echo '{"status": "Success"}'
