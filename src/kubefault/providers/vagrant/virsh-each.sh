#!/bin/sh
# virsh-each.sh ACTION STATE_FOLDER: for each of a lab's domains that is running or paused.
set -eu
export LIBVIRT_DEFAULT_URI="${LIBVIRT_DEFAULT_URI:-qemu:///system}"

active=$(virsh list --uuid)
for file in "$2"/machines/*/libvirt/id; do
    [ -s "$file" ] || continue
    domain=$(cat "$file")
    case $active in *"$domain"*) virsh "$1" "$domain" ;; esac
done
