"""MicroK8s from the snap store, or from a downloaded snap."""

import base64
import re
from pathlib import Path

from kubefault.distros.snap import SnapDistro
from kubefault.errors import LabError
from kubefault.guests.systems import Guest
from kubefault.host.download import Download
from kubefault.node.node import Node
from kubefault.node.programs import COMPONENTS


class Microk8s(SnapDistro):
    name = "microk8s"
    handed_in_as = "snaps"
    fixed_components = COMPONENTS
    shim_path = "shipped"
    needs_network = True
    issue_form = Path(__file__).with_name("microk8s-issue.md.jinja")
    cni = "MicroK8s's own CNI"
    runtime_config_origin = "MicroK8s's own"

    def public_version(self, kubernetes: str) -> str:
        """The store has a channel for each minor."""
        return ".".join(kubernetes.split(".")[:2])

    def refusal(self, guest: Guest) -> str:
        if not guest.is_built_here:
            return ""
        return (
            f"microk8s needs the snap store and a registry, and the {guest.os} guest has no "
            "network; use --lab-os=ubuntu-24.04, or --lab-distro=labsnap"
        )

    def own_download(self, version: str) -> Download:
        return Download(
            "the microk8s snap",
            "https://api.snapcraft.io/",
            "hand in snaps/ in KUBEFAULT_PAYLOAD, or use --lab-distro=labsnap",
            any_answer=True,
        )

    def reports(self, node: Node) -> dict[str, bytes]:
        # It exits 1 if a service is down, which is when its report matters most.
        said = node.run("/snap/bin/microk8s inspect", seconds=600).stdout
        if not (tarball := re.search(r"Report tarball is at (\S+)", said)):
            raise LabError(f"microk8s inspect named no report; it said: {said[-500:]}")
        content = node.must('base64 "$FILE"', env={"FILE": tarball[1]})
        return {"inspection-report.tar.gz": base64.b64decode(content)}
