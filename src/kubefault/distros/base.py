"""What all distros do alike: run their provisioning script, and apply a lab's settings."""

import json
import shlex
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

import yaml

from kubefault.bundled import PROVISIONING
from kubefault.images.archive import packed
from kubefault.node.layout import Layout
from kubefault.node.node import Node
from kubefault.schema import merged
from kubefault.settings import LabSpec

_SCRIPTS = "/usr/local/lib/kubefault"


class Distro(ABC):
    name: ClassVar[str]
    layout: ClassVar[Layout]
    runtime_config: ClassVar[str]

    @property
    def sources(self) -> list[Path]:
        """The files that decide what `install` does."""
        return [PROVISIONING / name for name in ("common.sh", f"{self.name}.sh", self.name)]

    def install(self, node: Node) -> None:
        node.must_pipe(packed(PROVISIONING), f"mkdir -p {_SCRIPTS} && tar -xm -C {_SCRIPTS}")
        node.must(f"bash {_SCRIPTS}/{self.name}.sh", seconds=1200)

    def configure(self, node: Node, spec: LabSpec) -> None:
        """Bring an installed node to the spec's settings, restarting what reads them."""
        for archive in spec.images:
            with archive.open("rb") as content:
                node.must_pipe(content, self._import_command, seconds=1800)
        if spec.runtime_cgroup_driver:
            value = str(spec.runtime_cgroup_driver == "systemd").lower()
            node.must(
                f"sed -i 's/SystemdCgroup = .*/SystemdCgroup = {value}/' {self.runtime_config}"
            )
            self.restart(node, "runtime")
        if spec.kubelet_config:
            current = yaml.safe_load(node.read(self.layout.kubelet_config))
            wanted = merged(current, dict(spec.kubelet_config))
            node.write(self.layout.kubelet_config, json.dumps(wanted, indent=2))
        if spec.kubelet_flags:
            self.add_kubelet_flags(node, spec.kubelet_flags)
        if spec.kubelet_config or spec.kubelet_flags:
            self.restart(node, "kubelet")

    def restart(self, node: Node, role: str) -> None:
        node.must(f"systemctl restart {self.layout.unit(role)}", seconds=300)

    @abstractmethod
    def add_kubelet_flags(self, node: Node, flags: tuple[str, ...]) -> None: ...

    @property
    def _import_command(self) -> str:
        address = shlex.quote(self.layout.runtime_socket)
        return f"gzip -cdf | ctr -a {address} -n k8s.io images import -"
