#!/bin/sh
# Runs once, in the chroot of the test's cloud image. It leaves a boot loader in /export.
set -eu

rm /etc/ssh/root.pub /etc/ssh/ssh_host_* /etc/resolv.conf
: >/etc/resolv.conf
: >/etc/apt/sources.list
echo '127.0.0.1 localhost' >/etc/hosts
echo 'LABEL=root / ext4 defaults' >/etc/fstab
echo 'datasource_list: [NoCloud]' >/etc/cloud/cloud.cfg.d/90-datasource.cfg
systemctl enable systemd-networkd.service
systemctl disable etcd.service snapd.service snapd.socket snapd.seeded.service

mkdir /export
cat >/tmp/boot.cfg <<EOF
set root=(hd0,msdos1)
linux /vmlinuz root=/dev/vda1 rw console=ttyS0 mitigations=off no_timer_check tsc=reliable
initrd /initrd.img
boot
EOF
grub-mkimage -O i386-pc -c /tmp/boot.cfg -p /boot/grub -o /export/core.img biosdisk part_msdos ext2 linux
cp /usr/lib/grub/i386-pc/boot.img /export/
