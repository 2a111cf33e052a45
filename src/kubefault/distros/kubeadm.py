"""`kubeadm init`, with static pods and the systemd cgroup driver."""

import shlex
from collections.abc import Sequence

from kubefault.distros.base import BUILT_HERE, Distro
from kubefault.host.download import Download
from kubefault.host.environment import setting
from kubefault.node.layout import Layout
from kubefault.node.node import Node


class Kubeadm(Distro):
    name = "kubeadm"
    runtime_config = "/etc/containerd/config.toml"
    layout = Layout(
        kubelet_unit="kubelet.service",
        runtime_unit="containerd.service",
        kubelet_root="/var/lib/kubelet",
        kubelet_config="/var/lib/kubelet/config.yaml",
        cni_conf_dir="/etc/cni/net.d",
        runtime_socket="/run/containerd/containerd.sock",
        pods_cgroup="/sys/fs/cgroup/kubepods.slice",
        kubeconfig="/etc/kubernetes/admin.conf",
        api_port=6443,
        static_pod_dir="/etc/kubernetes/manifests",
    )

    def own_download(self, version: str) -> Download:
        minor = ".".join(version.split(".")[:2])
        repository = setting("APT_REPOSITORY", "https://pkgs.k8s.io")
        return Download(
            f"the packages of Kubernetes {minor}",
            f"{repository}/core:/stable:/v{minor}/deb/Release.key",
            f"set KUBEFAULT_APT_REPOSITORY, hand in bin/ in KUBEFAULT_PAYLOAD, or {BUILT_HERE}",
        )

    def add_kubelet_flags(self, node: Node, flags: tuple[str, ...]) -> None:
        node.write("/etc/default/kubelet", f"{extra_args_line(flags)}\n")


def extra_args_line(flags: Sequence[str]) -> str:
    # systemd takes off the quotes twice: as it reads the file, and as it splits the words.
    words = shlex.join(flags).replace("\\", "\\\\").replace('"', '\\"')
    return f'KUBELET_EXTRA_ARGS="{words}"'
