# shellcheck shell=bash
# Taking the node down.

# go_down COMMAND...: in a moment, so that the caller is told that it has been asked for.
go_down() {
    # These processes end with this boot, and the next gives their IDs to others.
    rm -f "${STATE%/*}"/*/background.pid
    # The faults' own notes must survive. A plain `sync` would save what a power cut is to lose.
    find "${STATE%/*}" -type f,d -exec sync {} +
    setsid bash -c 'sleep 2; exec "$@"' bash "$@" </dev/null &>/dev/null &
}
