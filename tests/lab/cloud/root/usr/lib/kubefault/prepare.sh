#!/bin/sh
# Runs once, in the chroot of the test's cloud image. It leaves a boot loader in /export.
set -eu

rm /etc/ssh/root.pub /etc/ssh/ssh_host_*
ln -sf ../run/systemd/resolve/stub-resolv.conf /etc/resolv.conf
: >/etc/apt/sources.list
echo '127.0.0.1 localhost' >/etc/hosts
echo 'LABEL=root / ext4 defaults' >/etc/fstab
echo 'datasource_list: [NoCloud]' >/etc/cloud/cloud.cfg.d/90-datasource.cfg
systemctl enable systemd-networkd.service systemd-resolved.service systemd-timesyncd.service
systemctl disable etcd.service
# A fresh catalogue, so that snapd does not wait for the store.
install -Dm644 /dev/null /var/cache/snapd/names

mkdir -p /export /boot/grub
cp -R /usr/lib/grub/i386-pc /boot/grub/
# update-grub needs the real disk, so the first menu is written here.
# shellcheck source=/dev/null
. /etc/default/grub.d/50-cloudimg-settings.cfg
cat >/boot/grub/grub.cfg <<EOF
linux /vmlinuz root=/dev/vda1 rw $GRUB_CMDLINE_LINUX_DEFAULT
initrd /initrd.img
boot
EOF
grub-mkimage -O i386-pc -p '(hd0,msdos1)/boot/grub' -o /export/core.img biosdisk part_msdos ext2
cp /usr/lib/grub/i386-pc/boot.img /export/
