# shellcheck shell=bash
# shellcheck disable=SC2016 # the quoted variables are the text to replace

is_worker() {
    [[ -e $SNAP_DATA/var/lock/clustered.lock ]]
}

# run_with_args PROGRAM: its flags are in $SNAP_DATA/args, one a line.
run_with_args() {
    local line flags=()
    while IFS= read -r line; do
        line=${line//'${SNAP_DATA}'/$SNAP_DATA}
        [[ $line == -* ]] && flags+=("${line//'${SNAP_COMMON}'/$SNAP_COMMON}")
    done <"$SNAP_DATA/args/${1##*/}"
    exec "$1" "${flags[@]}"
}
