# shellcheck shell=bash

prepare() {
    command -v kexec >/dev/null || fail "the node has no kexec; it is in the package kexec-tools"
}

# The boot loader's settings stay as they are, so any later reboot takes the arguments away.
inject() {
    kexec --load "/boot/vmlinuz-$(uname -r)" --initrd="/boot/initrd.img-$(uname -r)" \
        --command-line="$(</proc/cmdline) $ARGS"
    go_down systemctl kexec
}

landed() {
    cat /proc/cmdline
    [[ "$(</proc/cmdline) " == *" $ARGS "* ]]
}

undo() {
    go_down systemctl reboot
}
