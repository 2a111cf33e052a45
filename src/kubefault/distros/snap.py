"""Kubernetes as a snap with MicroK8s's shape: its units, its `args/`, its folders."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kubefault.distros.base import Distro
from kubefault.node.layout import Layout, RuntimeLayout


class SnapDistro(Distro):
    library = Path(__file__).with_suffix(".sh")
    after_clock_step = Path(__file__).with_name("snap-clock.sh")
    capabilities = frozenset({"snap"})
    only_runtime = "containerd"
    finder = Path(__file__).with_name("find-snap.sh")

    def layout(self, runtime: RuntimeLayout) -> Layout:
        return snap_layout(self.name, runtime)

    def stock_layout(self, runtime: RuntimeLayout, variable: Callable[[str], str]) -> Layout:
        found = snap_layout(variable("SNAP_PACKAGE"), runtime)
        return replace(found, snap_file=variable("SNAP_FILE"))


def snap_layout(name: str, runtime: RuntimeLayout) -> Layout:
    data, common = f"/var/snap/{name}/current", f"/var/snap/{name}/common"
    return Layout(
        runtime=replace(
            runtime,
            unit=f"snap.{name}.daemon-containerd.service",
            socket=f"{common}/run/containerd.sock",
            config=f"{data}/args/containerd-template.toml",
        ),
        kubelet_unit=f"snap.{name}.daemon-kubelite.service",
        kubelet_root=f"{common}/var/lib/kubelet",
        kubelet_config=f"{data}/args/kubelet-config.yaml",
        cni_conf_dir=f"{data}/args/cni-network",
        pods_cgroup="/sys/fs/cgroup/kubepods",
        kubeconfig=f"{data}/credentials/client.config",
        api_port=16443,
        static_pod_dir=f"{data}/manifests",
        snap_name=name,
        snap_file=f"/var/lib/kubefault/{name}.snap",
    )
