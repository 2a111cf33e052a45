# shellcheck shell=bash
for script in "$INPUTS"/*/*; do
    echo "running ${script##*/}" >&2
    chmod +x "$script"
    if [[ $(head -c 2 "$script") == '#!' ]]; then "$script"; else bash -e "$script"; fi
done
