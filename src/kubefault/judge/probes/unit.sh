# shellcheck shell=bash
shown=$(systemctl show -p LoadState -p ActiveState -- "$UNIT") || source_is_down "systemd does not answer"
[[ $shown =~ ActiveState=([a-z-]+) ]] || unreadable "systemd names no state"
# A transient unit is forgotten once it has stopped.
[[ $shown != *LoadState=not-found* ]] || doubt "there is no unit $UNIT"
echo "${BASH_REMATCH[1]}"
