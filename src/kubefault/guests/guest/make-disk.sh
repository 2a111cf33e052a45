#!/bin/sh
# Reads a root file system as a tar archive. Writes a tar archive of its disk and its /export.
set -eu

work=$(mktemp -d /var/tmp/kubefault-disk.XXXXXX)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
cd "$work"

mkdir root
# Device nodes cannot be made in a user namespace, and the guest mounts devtmpfs anyway.
tar -C root --numeric-owner --exclude='./dev/*' -xpf -
mv root/export .
mke2fs -q -t ext4 -L root -E lazy_itable_init=0 -d root export/disk.raw 10G >&2
cd export
tar --sparse -cf - ./*
