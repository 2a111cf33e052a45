# shellcheck shell=bash
# The policy as the kernel holds it. containerd's default profile has no file to go back to.

APPARMOR=/sys/kernel/security/apparmor

# loaded_policy NAME: prints the compiled policy, or nothing if the profile is not loaded.
loaded_policy() {
    local folder name
    [[ -d $APPARMOR ]] || fail "AppArmor is not enabled"
    for folder in "$APPARMOR/policy/profiles/$1".*/; do
        if read -r name 2>/dev/null <"$folder/name" && [[ $name == "$1" ]]; then
            cat "$folder/raw_data"
        fi
    done
}

is_loaded() {
    grep -qxF --regexp="$1 ("{enforce,complain,kill,unconfined}")" "$APPARMOR/profiles"
}

# load_policy FILE: the kernel takes a policy only in a single write.
load_policy() {
    dd if="$1" of="$APPARMOR/.replace" bs=64M status=none
}

unload() {
    printf %s "$1" >"$APPARMOR/.remove"
}
