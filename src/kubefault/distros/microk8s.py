"""MicroK8s from the snap store, or from a downloaded snap."""

import base64
import re

from kubefault.distros.snap import SnapDistro, snap_layout
from kubefault.errors import LabError
from kubefault.host.download import Download
from kubefault.node.node import Node
from kubefault.settings import LabSpec

_EMPTY_CONFIG = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"


class Microk8s(SnapDistro):
    name = "microk8s"
    handed_in_as = "snaps"
    runtime_config = "/var/snap/microk8s/current/args/containerd-template.toml"
    layout = snap_layout("microk8s")

    def own_download(self, version: str) -> Download:
        return Download(
            "the microk8s snap",
            "https://api.snapcraft.io/",
            "hand in snaps/ in KUBEFAULT_PAYLOAD, or use --lab-distro=labsnap",
            any_answer=True,
        )

    def configure(self, node: Node, spec: LabSpec) -> None:
        if spec.kubelet_config:
            # MicroK8s has only flags, and with a file the kubelet's default for this one changes.
            node.write(self.layout.kubelet_config, _EMPTY_CONFIG)
            flags = f"--config={self.layout.kubelet_config}", "--authorization-mode=AlwaysAllow"
            self.add_kubelet_flags(node, flags)
        super().configure(node, spec)

    def reports(self, node: Node) -> dict[str, bytes]:
        # It exits 1 if a service is down, which is when its report matters most.
        said = node.run("/snap/bin/microk8s inspect", seconds=600).stdout
        if not (tarball := re.search(r"Report tarball is at (\S+)", said)):
            raise LabError(f"microk8s inspect named no report; it said: {said[-500:]}")
        content = node.must('base64 "$FILE"', env={"FILE": tarball[1]})
        return {"inspection-report.tar.gz": base64.b64decode(content)}
