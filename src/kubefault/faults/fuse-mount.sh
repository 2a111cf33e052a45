# shellcheck shell=bash

prepare() {
    command -v bindfs >/dev/null || fail "the node has no bindfs"
    [[ -d $FOLDER ]] || fail "there is no folder $FOLDER"
    realpath -- "$FOLDER" >"$STATE/path"
    [[ $FOLDER != / && $STATE/ != "$(<"$STATE/path")"/* ]] || fail "the undo needs $STATE, which is below $FOLDER"
}

inject() {
    in_background serve
    wait_until 30 is_mounted || fail "bindfs did not mount: $(<"$STATE/background.log")"
    # Its first answer sets up the connection.
    stat -f -- "$FOLDER" >/dev/null
    if [[ $MODE == dead ]]; then stop_background; else kill -STOP "$(<"$STATE/background.pid")"; fi
    wait_until 30 landed >/dev/null
}

landed() {
    local said
    is_mounted || { echo "$FOLDER has no mount of the fault's" && return 1; }
    said=$(LC_ALL=C timeout --foreground -s KILL 2 stat -f -- "$FOLDER" 2>&1)
    case $MODE.$?.$said in
    hanging.137.*) echo "statfs of $FOLDER had no answer in 2 s" ;;
    dead.1.*'not connected') echo "$said" ;;
    *) echo "$FOLDER is not $MODE: $said" && return 1 ;;
    esac
}

undo() {
    stop_background
    ! is_mounted || umount --lazy --no-canonicalize --internal-only -- "$(<"$STATE/path")"
}

# With nothing cached, every look at the folder goes to the daemon.
serve() {
    local path
    path=$(<"$STATE/path")
    exec bindfs -f -o subtype=kubefault,attr_timeout=0,entry_timeout=0 "$path" "$path"
}

is_mounted() {
    findmnt --nocanonicalize --types fuse.kubefault --mountpoint "$(<"$STATE/path")" >/dev/null
}
