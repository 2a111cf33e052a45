"""Kubernetes as a snap with MicroK8s's shape: its units, its `args/`, its folders."""

from kubefault.distros.base import Distro
from kubefault.node.layout import Layout
from kubefault.node.node import Node
from kubefault.settings import LabSpec


def snap_layout(name: str, snap_file: str) -> Layout:
    data, common = f"/var/snap/{name}/current", f"/var/snap/{name}/common"
    return Layout(
        kubelet_unit=f"snap.{name}.daemon-kubelite.service",
        runtime_unit=f"snap.{name}.daemon-containerd.service",
        kubelet_root=f"{common}/var/lib/kubelet",
        kubelet_config=f"{data}/args/kubelet-config.yaml",
        cni_conf_dir=f"{data}/args/cni-network",
        runtime_socket=f"{common}/run/containerd.sock",
        pods_cgroup="/sys/fs/cgroup/kubepods",
        kubeconfig=f"{data}/credentials/client.config",
        api_port=16443,
        static_pod_dir=f"{data}/manifests",
        snap_name=name,
        snap_file=snap_file,
    )


class SnapDistro(Distro):
    def configure(self, node: Node, spec: LabSpec) -> None:
        if spec.shim_path == "revision":
            # This file is read after the wrapper's own PATH line, so it undoes the upstream fix.
            self._append_args(node, "containerd-env", "PATH=$SNAP/bin:$PATH")
            self.restart(node, "runtime")
        super().configure(node, spec)

    def add_kubelet_flags(self, node: Node, flags: tuple[str, ...]) -> None:
        self._append_args(node, "kubelet", *flags)

    def _append_args(self, node: Node, component: str, *lines: str) -> None:
        path = f"/var/snap/{self.name}/current/args/{component}"
        node.write(path, "\n".join([*node.read(path).splitlines(), *lines, ""]))


class Labsnap(SnapDistro):
    name = "labsnap"
    runtime_config = "/var/snap/labsnap/current/args/containerd-template.toml"
    layout = snap_layout("labsnap", "/var/lib/kubefault/labsnap.snap")
