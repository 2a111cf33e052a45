# shellcheck shell=bash
# Unit drop-ins and AppArmor profiles are left behind unless a step or an active fault accounts for them.

# all_installs: "KIND WHAT on NODE" for each.
all_installs() {
    on_each_node installs_of_node
}

installs_of_node() {
    local found
    found=$(there in_bash 30 "$(<"$WORK/installed.sh")") || return "$GAP"
    [[ -z $found ]] || sed "s/\t/ /; s/\$/ on $TARGET/" <<<"$found"
}

# note_installs PROFILE WINDOW: what was there first, and the runtime's own, which it loads on demand.
note_installs() {
    local number
    all_installs >"$SEEN/installed.by.$2" || cannot_tell "cannot list drop-ins and profiles"
    for ((number = 1; number <= NODES; number++)); do
        echo "profile $1 on node$number"
    done >>"$SEEN/installed.by.$2"
}

# installing OWNER COMMAND...: OWNER is `steps`, or `fault.NUMBER`. It accounts for what is new afterwards.
installing() {
    local after
    all_installs >"$SEEN/installing.$1" || cannot_tell "cannot list drop-ins and profiles"
    "${@:2}"
    after=$(all_installs) || cannot_tell "cannot list drop-ins and profiles"
    grep -vxFf "$SEEN/installing.$1" <<<"$after" >>"$SEEN/installed.by.$1"
    rm "$SEEN/installing.$1"
}

unexplained_installs() {
    local found file owner
    found=$(all_installs) || return
    ! compgen -G "$SEEN/installing.*" >/dev/null || return 0
    for file in "$SEEN"/installed.by.*; do
        owner=${file##*.by.}
        [[ $owner == fault.* && ! -e $WORK/$owner/active ]] || found=$(grep -vxFf "$file" <<<"$found")
    done
    echo "$found"
}
