"""`kubeadm init`, with static pods and the systemd cgroup driver."""

from pathlib import Path

from kubefault.distros.base import LAB_CNI, LAB_RUNTIME_CONFIG, Distro, release_binaries
from kubefault.host.download import Download
from kubefault.node.layout import Layout, RuntimeLayout


class Kubeadm(Distro):
    name = "kubeadm"
    library = Path(__file__).with_suffix(".sh")
    capabilities = frozenset({"kubeadm"})
    cni = LAB_CNI
    runtime_config_origin = LAB_RUNTIME_CONFIG

    def layout(self, runtime: RuntimeLayout) -> Layout:
        return Layout(
            runtime=runtime,
            kubelet_unit="kubelet.service",
            kubelet_root="/var/lib/kubelet",
            kubelet_config="/var/lib/kubelet/config.yaml",
            cni_conf_dir="/etc/cni/net.d",
            pods_cgroup="/sys/fs/cgroup/kubepods.slice",
            kubeconfig="/etc/kubernetes/admin.conf",
            api_port=6443,
            static_pod_dir="/etc/kubernetes/manifests",
        )

    def own_download(self, version: str) -> Download:
        return release_binaries(version)
