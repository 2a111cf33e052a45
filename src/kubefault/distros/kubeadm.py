"""`kubeadm init`, with static pods and the systemd cgroup driver."""

import shlex

from kubefault.distros.base import Distro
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

    def add_kubelet_flags(self, node: Node, flags: tuple[str, ...]) -> None:
        # systemd takes off the quotes twice: as it reads the file, and as it splits the words.
        words = shlex.join(flags).replace("\\", "\\\\").replace('"', '\\"')
        node.write("/etc/default/kubelet", f'KUBELET_EXTRA_ARGS="{words}"\n')
