# shellcheck shell=bash
# Beneath the file system, which learns of it as it would of a real disk's trouble.

prepare() {
    local number
    [[ -e $FOLDER ]] || fail "there is no $FOLDER"
    if [[ -b $FOLDER ]]; then number=$(stat -Lc %Hr:%Lr -- "$FOLDER"); else number=$(stat -Lc %Hd:%Ld -- "$FOLDER"); fi
    [[ $number != "$(stat -c %Hd:%Ld -- "$STATE")" ]] || fail "$FOLDER is on the node's own disk, which the undo needs"
    cat "/sys/dev/block/$number/dm/name" >"$STATE/device" 2>/dev/null ||
        fail "$FOLDER is not on a device-mapper device, as the volumes of the add-on \`storage\` are"
    dmsetup table "$(<"$STATE/device")" >"$STATE/table"
}

inject() {
    if [[ $MODE == failing ]]; then
        awk '{print $1, $2, "error"}' "$STATE/table" | load_table
    else
        dmsetup suspend --nolockfs --noflush "$(<"$STATE/device")"
        in_background read_a_block
        sleep 2
    fi
}

landed() {
    local said
    if ! dmsetup info "$(<"$STATE/device")" &>/dev/null; then
        [[ ! -e $STATE/undone ]] && echo "the device was $MODE until it was removed"
    elif [[ $MODE == stalled ]] && background_runs; then
        echo "a read of $(<"$STATE/device") has had no answer"
    elif [[ $MODE == failing ]] && ! said=$(read_a_block 2>&1) && [[ $said == *'Input/output error'* ]]; then
        echo "$said"
    else
        echo "$(<"$STATE/device") can be read"
        return 1
    fi
}

undo() {
    touch "$STATE/undone"
    ! dmsetup info "$(<"$STATE/device")" &>/dev/null || load_table <"$STATE/table"
    wait_until 30 has_been_answered
}

load_table() {
    dmsetup load "$(<"$STATE/device")"
    dmsetup resume --nolockfs --noflush "$(<"$STATE/device")"
}

read_a_block() {
    LC_ALL=C dd if="/dev/mapper/$(<"$STATE/device")" of=/dev/null iflag=direct bs=4k count=1 status=none
}

has_been_answered() {
    ! background_runs
}
