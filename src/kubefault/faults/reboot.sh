# shellcheck shell=bash

prepare() {
    [[ $HOW == orderly || -w /proc/sysrq-trigger ]] || fail "this kernel has no SysRq"
    cat /proc/sys/kernel/random/boot_id >"$STATE/boot"
}

inject() {
    if [[ $HOW == orderly ]]; then
        go_down systemctl reboot
    else
        go_down sh -c 'echo b >/proc/sysrq-trigger'
    fi
}

landed() {
    local before now
    read -r before <"$STATE/boot" && read -r now </proc/sys/kernel/random/boot_id || exit 2
    echo "the boot ID is $now"
    [[ $now != "$before" ]]
}
