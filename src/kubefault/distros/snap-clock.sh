# shellcheck shell=bash
# A step of the clock moves the time of boot too. If that passes the date on which containerd last
# started, the snap believes in a reboot, and deletes the state of containers that still run.
date_file=/var/snap/$SNAP_PACKAGE/common/run/containerd/last-start-date
if [[ -e $date_file ]]; then
    echo "$EPOCHSECONDS" >"$date_file"
fi
