"""Kubernetes as a snap with MicroK8s's shape: its units, its `args/`, its folders."""

import re

from kubefault.distros.base import BUILT_HERE, Distro
from kubefault.errors import LabError
from kubefault.host.download import Download
from kubefault.host.environment import setting
from kubefault.node.layout import Layout
from kubefault.node.node import Node
from kubefault.settings import LabSpec

_RUNTIME_PATH = 'tr "\\0" "\\n" <"/proc/$PID/environ" | sed -n s/^PATH=//p'


def snap_layout(name: str) -> Layout:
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
        snap_file=f"/var/lib/kubefault/{name}.snap",
    )


class SnapDistro(Distro):
    def configure(self, node: Node, spec: LabSpec) -> None:
        if spec.shim_path == "revision":
            self._put_the_revision_first(node)
        super().configure(node, spec)

    def add_kubelet_flags(self, node: Node, flags: tuple[str, ...]) -> None:
        self._append_args(node, "kubelet", *flags)

    def _put_the_revision_first(self, node: Node) -> None:
        # This file is read after the wrapper's own PATH line, so it undoes the upstream fix.
        self._append_args(node, "containerd-env", "PATH=$SNAP/bin:$PATH")
        self.restart(node, "runtime")
        path = node.must(_RUNTIME_PATH, env={"PID": node.unit("runtime").show("MainPID")})
        if not re.match(rf"/snap/{self.name}/x?\d+/bin:", path):
            raise LabError(f"{node.name}: containerd's PATH should start with a revision: {path}")

    def _append_args(self, node: Node, component: str, *lines: str) -> None:
        path = f"/var/snap/{self.name}/current/args/{component}"
        node.write(path, "\n".join([*node.read(path).splitlines(), *lines, ""]))


class Labsnap(SnapDistro):
    name = "labsnap"
    runtime_config = "/var/snap/labsnap/current/args/containerd-template.toml"
    layout = snap_layout("labsnap")

    def own_download(self, version: str) -> Download:
        is_exact = version.count(".") == 2
        file = f"v{version}/bin/linux/amd64/kubelet.sha256" if is_exact else f"stable-{version}.txt"
        return Download(
            f"the binaries of Kubernetes {version}",
            f"{setting('DOWNLOADS', 'https://dl.k8s.io')}/release/{file}",
            f"set KUBEFAULT_DOWNLOADS, hand in bin/ in KUBEFAULT_PAYLOAD, or {BUILT_HERE}",
        )
