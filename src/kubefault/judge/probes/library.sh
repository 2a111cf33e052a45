# shellcheck shell=bash
# A probe prints a value and exits 0, or exits 1 if there is nothing. It runs every second, perhaps
# on an emulated CPU, so it starts few programs.
export LC_ALL=C

# source_is_down WHY
source_is_down() {
    echo "$1" >&2
    exit 3
}

# unreadable WHY
unreadable() {
    echo "$1" >&2
    exit 4
}

# doubt WHY: a name may be misspelt, so the answer counts only if another sample has no such doubt.
doubt() {
    echo "doubt: $1" >&2
}
