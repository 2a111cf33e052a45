# shellcheck shell=bash
for script in "$INPUTS"/*/*; do
    echo "running ${script##*/}"
    chmod +x "$script"
    if [[ $(head -c 2 "$script") == '#!' ]]; then "$script"; else bash -e "$script"; fi
done >&2 # in one stream, so that an error quotes what a script said last, on either
