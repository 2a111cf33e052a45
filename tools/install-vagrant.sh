#!/bin/bash
# Installs Vagrant with libvirt on Ubuntu 24.04, which has no Vagrant of its own, for the user $1.
set -euo pipefail

key=/etc/apt/keyrings/hashicorp.asc
curl -fsSL https://apt.releases.hashicorp.com/gpg -o "$key"
echo "deb [signed-by=$key] https://apt.releases.hashicorp.com noble main" >/etc/apt/sources.list.d/hashicorp.list
apt-get -q update
apt-get -q install -y vagrant libvirt-daemon-system libvirt-clients libvirt-dev qemu-system-x86 build-essential
# A new group would reach only the user's next login.
setfacl -m "u:$1:rw" /run/libvirt/libvirt-sock
sudo -iu "$1" vagrant plugin install vagrant-libvirt
