# shellcheck shell=bash
command -v update-grub >/dev/null || { echo "kernel_args needs a guest that boots with GRUB" >&2; exit 1; }
mkdir -p /etc/default/grub.d
# Read last, because a cloud image's own drop-in replaces the variable.
printf 'GRUB_CMDLINE_LINUX_DEFAULT="$%s "%q\n' GRUB_CMDLINE_LINUX_DEFAULT "$ARGS" >/etc/default/grub.d/zz-kubefault.cfg
update-grub
setsid bash -c 'sleep 2; systemctl reboot' </dev/null &>/dev/null &
