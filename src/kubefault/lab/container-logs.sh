# shellcheck shell=bash
# Every container's log under POD_LOGS, each whole up to MOST_BYTES.
shopt -s nullglob
for file in "$POD_LOGS"/*/*/*.log*; do
  size=$(stat -L -c %s -- "$file") || continue
  printf '==> %s <==\n' "$file"
  if [[ $file == *.gz ]]; then
    echo "[kubefault: left out; the kubelet has rotated and compressed this part of the log]"
  elif ((size > MOST_BYTES)); then
    echo "[kubefault: cut; this log has $size bytes, and the lines in its last $MOST_BYTES follow]"
    # One byte more, so that the line which is dropped is never a whole one.
    tail -c "$((MOST_BYTES + 1))" -- "$file" | tail -n +2
  else
    cat -- "$file"
  fi
  echo
done
