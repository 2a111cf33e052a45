#!/bin/bash
# Makes one of GitHub's own runners fit for labs: KVM, user namespaces, and room for $KUBEFAULT_CACHE.
set -euo pipefail

if [[ ${RUNNER_ENVIRONMENT:-} != github-hosted ]]; then
    echo "this deletes installed software, so it runs only on GitHub's throwaway runners" >&2
    exit 1
fi

echo 'KERNEL=="kvm", MODE="0666"' | sudo tee /etc/udev/rules.d/99-kvm.rules
sudo udevadm control --reload-rules
sudo udevadm trigger --name-match=kvm
sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
sudo install -d -o "$USER" -m 700 "$KUBEFAULT_CACHE"

# Only some runners have a second disk at /mnt. Guests are built, and libvirt keeps its disks, under /var.
wanted_gigabytes=60
for toolchain in /usr/local/lib/android /usr/local/.ghcup /usr/share/dotnet /usr/share/swift \
    /opt/hostedtoolcache/CodeQL; do
    least=$(df --output=avail -BG /var "$KUBEFAULT_CACHE" | tail -n +2 | tr -d ' G' | sort -n | head -n 1)
    ((least >= wanted_gigabytes)) || sudo rm -rf "$toolchain"
done
df -h /var "$KUBEFAULT_CACHE"
