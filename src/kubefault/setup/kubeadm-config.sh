# shellcheck shell=bash
# provisioning/kubeadm/config.sh reads it from there.
mkdir -p /etc/kubefault
cp -RT "$INPUTS" /etc/kubefault/kubeadm
