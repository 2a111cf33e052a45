#!/bin/sh
# Runs once, in the chroot of the guest build.
set -eu

echo guest >/etc/hostname
echo '127.0.0.1 localhost guest' >/etc/hosts
mkdir /opt/kubefault
printf '/dev/vda / ext4 defaults\n/dev/vdb /opt/kubefault ext4 ro\n' >/etc/fstab
rm -f /etc/resolv.conf
: >/etc/resolv.conf
: >/etc/apt/sources.list
# sshd starts the login shell for each command, and dash starts faster than bash.
usermod --shell /bin/sh --password '*' root
# The account that Vagrant expects of a box.
useradd --create-home --shell /bin/bash --password '*' vagrant
echo 'vagrant ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/vagrant
for home in /root /home/vagrant; do
    install -Dm600 -o "${home##*/}" /etc/ssh/root.pub "$home/.ssh/authorized_keys"
done

systemctl enable systemd-networkd.service
# A distro enables what it needs.
systemctl disable containerd.service etcd.service snapd.service snapd.socket snapd.seeded.service
# Timers would all fire when the clock is stepped after a restore.
for timer in /lib/systemd/system/*.timer; do
    systemctl mask "${timer##*/}"
done
systemctl mask systemd-networkd-wait-online.service getty.target e2scrub_reap.service
# Every generator runs at every daemon-reload, and one snap refresh reloads five times.
mkdir -p /etc/systemd/system-generators
for generator in /lib/systemd/system-generators/systemd-*; do
    case $generator in
    *-fstab-*) ;;
    *) ln -s /dev/null "/etc/systemd/system-generators/${generator##*/}" ;;
    esac
done

# layer NAME FILE...: an image layer of these files and the libraries that they load.
layer() {
    name=$1
    shift
    libraries=$(ldd "$@" 2>/dev/null | sed -n 's|^\s[^/]*\(/[^ ]*\) .*|\1|p' | sort -u)
    # shellcheck disable=SC2086 # one word a library
    tar -C / --dereference -cf "/export/$name.tar" "$@" $libraries 2>/dev/null
}

mkdir /export
layer etcd /usr/bin/etcd
layer iptables /usr/sbin/conntrack /usr/lib/x86_64-linux-gnu/xtables/*.so \
    /usr/sbin/iptables /usr/sbin/iptables-save /usr/sbin/iptables-restore \
    /usr/sbin/ip6tables /usr/sbin/ip6tables-save /usr/sbin/ip6tables-restore

mkdir -p /busybox/bin /busybox/etc /busybox/tmp
chmod 1777 /busybox/tmp
echo 'root:x:0:0:root:/:/bin/sh' >/busybox/etc/passwd
cp /bin/busybox /busybox/bin/
for applet in $(busybox --list); do
    [ "$applet" = busybox ] || ln -s busybox "/busybox/bin/$applet"
done
tar -C /busybox -cf /export/busybox.tar .
rm -r /busybox

cp /boot/vmlinuz-* /export/vmlinuz
cp /boot/initrd.img-* /export/initrd.img
cp /etc/ssh/ssh_host_ed25519_key.pub /export/host_key.pub
