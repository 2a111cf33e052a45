"""What all distros do alike: run their provisioning script, and apply a lab's settings."""

import json
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import yaml

from kubefault.errors import LabError
from kubefault.host.archive import packed
from kubefault.host.bundled import PROVISIONING
from kubefault.host.download import Download
from kubefault.host.environment import setting
from kubefault.node.layout import Layout
from kubefault.node.node import Node
from kubefault.schema import merged
from kubefault.settings import LabSpec

BUILT_HERE = "use --lab-os=debian-13, which needs only Debian and conda-forge"
PROGRAMS_SCRIPT = Path(__file__).with_name("programs.sh")

_SCRIPTS = "/usr/local/lib/kubefault"
_PAYLOAD = "/opt/kubefault"
_FIRST_BOOT = "! command -v cloud-init >/dev/null || cloud-init status --wait --long"
_CLOUD_INIT_WARNED = 2


class Distro(ABC):
    name: ClassVar[str]
    layout: ClassVar[Layout]
    runtime_config: ClassVar[str]
    # The folder of a payload that stands in for `own_download`.
    handed_in_as: ClassVar[str] = "bin"

    @property
    def sources(self) -> list[Path]:
        """The files that decide what `install` does."""
        paths = [PROVISIONING / name for name in ("guest.sh", "lib", f"{self.name}.sh", self.name)]
        return [path for path in paths if path.exists()]

    def downloads(self, version: str, payload: Path | None) -> list[Download]:
        """What a guest that was not built here has to fetch, apart from its system's packages."""
        registry = Download(
            "container images",
            f"{setting('REGISTRY_MIRROR', 'https://registry.k8s.io')}/v2/",
            f"set KUBEFAULT_REGISTRY_MIRROR, hand in images/ in KUBEFAULT_PAYLOAD, or {BUILT_HERE}",
            any_answer=True,
        )
        sought = {"images": registry, self.handed_in_as: self.own_download(version)}
        return [d for part, d in sought.items() if not (payload and (payload / part).exists())]

    def install(self, node: Node, environment: Mapping[str, str], payload: Path | None) -> None:
        _wait_for_first_boot(node)
        _upload(node, PROVISIONING, _SCRIPTS)
        if payload:
            _upload(node, payload, _PAYLOAD)
        for script in ("guest", self.name):
            node.must(f"bash {_SCRIPTS}/{script}.sh", seconds=1800, env=environment)

    def configure(self, node: Node, spec: LabSpec) -> None:
        """Bring an installed node to the spec's settings, restarting what reads them."""
        for archive in spec.images:
            with archive.open("rb") as content:
                node.must_pipe(content, self._import_command, seconds=1800)
        for component, binary in spec.binaries.items():
            _put_in_place(node, component, binary)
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

    def reports(self, node: Node) -> dict[str, bytes]:
        """What the distro's own maintainers ask for in a bug report, by file name."""
        return {}

    @abstractmethod
    def own_download(self, version: str) -> Download: ...

    @abstractmethod
    def add_kubelet_flags(self, node: Node, flags: tuple[str, ...]) -> None: ...

    @property
    def _import_command(self) -> str:
        address = shlex.quote(self.layout.runtime_socket)
        return f"gzip -cdf | ctr -a {address} -n k8s.io images import -"


def _wait_for_first_boot(node: Node) -> None:
    """A cloud image lets root in before cloud-init has finished."""
    status = node.run(_FIRST_BOOT, seconds=900)
    if status.exit not in (0, _CLOUD_INIT_WARNED):
        raise LabError(f"{node.name}: cloud-init did not succeed, {status.complaint}")


def _put_in_place(node: Node, component: str, binary: Path) -> None:
    file = f"/usr/local/lib/own-{component}"
    node.upload(binary, file)
    script = f"{PROGRAMS_SCRIPT.read_text()}\ninstall_program {file}"
    node.must(script, seconds=600, env={"COMPONENT": component})


def _upload(node: Node, folder: Path, target: str) -> None:
    with packed(folder) as archive:
        node.must_pipe(archive, f"mkdir -p {target} && tar -xm -C {target}", seconds=1800)
