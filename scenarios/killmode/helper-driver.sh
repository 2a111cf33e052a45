#!/bin/bash
# A FlexVolume driver that does nothing but have each kubelet start one `journalctl --follow`.
# The kubelet of 2016 started that helper itself; today's starts none, so this one is supplied.
set -eu

if [[ $1 == init ]] && mkdir "/run/helper-of-$PPID" 2>/dev/null; then
    journalctl --follow --dmesg </dev/null >/dev/null 2>&1 &
fi
echo '{"status": "Success", "capabilities": {"attach": false}}'
