# shellcheck shell=bash

prepare() {
    (($(available) > LEAVE)) || fail "only $(available) MiB are available as it is"
    mktemp -d -p /run >"$STATE/hoard"
}

# A tmpfs, which the OOM killer cannot free as it could a process.
inject() {
    local hoard part=0 surplus
    hoard=$(<"$STATE/hoard")
    mount -t tmpfs -o size=100% kubefault "$hoard"
    while surplus=$(($(available) - LEAVE)) && ((surplus > 0)); do
        fallocate --length "${surplus}MiB" "$hoard/$((part++))"
    done
    note "$(available) MiB are available"
}

# Evictions give memory back, and they are what is under test; so the proof is what is held.
landed() {
    local hoard
    hoard=$(<"$STATE/hoard")
    [[ -s $hoard/0 ]] || { echo "no memory is held" && return 1; }
    echo "$(du -sm "$hoard" | cut -f1) MiB are held, and $(available) MiB available"
}

undo() {
    umount "$(<"$STATE/hoard")"
    rmdir "$(<"$STATE/hoard")"
}

available() {
    awk '$1 == "MemAvailable:" {print int($2 / 1024)}' /proc/meminfo
}
