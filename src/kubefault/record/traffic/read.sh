# shellcheck shell=bash
# The uptime, whether the client runs, and its requests from the line $FIRST on.
read -r uptime _ </proc/uptime
if [[ -e $LOG.pid && /proc/$(<"$LOG.pid")/exe -ef ${LOG%/*}/lab-traffic ]]; then echo "$uptime runs"; else echo "$uptime gone"; fi
[[ ! -e $LOG ]] || tail -n "+$FIRST" "$LOG"
