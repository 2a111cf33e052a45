"""What the lab asks of a distro."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from kubefault.guests.systems import ARCHITECTURE, Guest
from kubefault.host.bundled import PROVISIONING
from kubefault.host.download import Download
from kubefault.host.environment import setting
from kubefault.node.layout import Layout, RuntimeLayout
from kubefault.node.node import Node

BUILT_HERE = "use --lab-os=debian-13, which needs only Debian and conda-forge"
LAB_CNI = "The CNI plugins bridge, host-local and portmap"
LAB_RUNTIME_CONFIG = "As `runtime_config` writes it, in the archive's `provisioning/`"


class Distro(ABC):
    name: ClassVar[str]
    # Holds `NAME.sh`, which makes a guest a node, and may hold a folder `NAME` for it to use.
    scripts: ClassVar[Path] = PROVISIONING
    # Shell functions for set-up steps: `add_kubelet_flags` and `ensure_kubelet_config`.
    library: ClassVar[Path]
    # Runs on each node once the lab has set its clock, to mend what the step would confuse.
    after_clock_step: ClassVar[Path | None] = None
    # Set-up steps and `explore` ask for these, never for a name.
    capabilities: ClassVar[frozenset[str]] = frozenset()
    # A scenario that allows this distro allows that one too.
    stands_in_for: ClassVar[str] = ""
    # The runtime that it is built around, if it cannot run on any.
    only_runtime: ClassVar[str] = ""
    # What comes with it, so that no other build or release can be chosen.
    fixed_components: ClassVar[tuple[str, ...]] = ()
    # The `shim_path` that it has by itself.
    shim_path: ClassVar[str] = "current"
    needs_network: ClassVar[bool] = False
    # The folder of a payload that stands in for `own_download`.
    handed_in_as: ClassVar[str] = "bin"

    # The rest of these are for exports.
    # The body of a bash function that finds it on a stock node, or calls `cannot_tell WHY`.
    finder: ClassVar[Path | None] = None
    # A Jinja template of its maintainers' bug form. With none, Kubernetes's is used.
    issue_form: ClassVar[Path | None] = None
    # What a reader of a bug report must know about it.
    caveat: ClassVar[str] = ""
    cni: ClassVar[str] = "The distro's own CNI"
    # Where the runtime's configuration comes from.
    runtime_config_origin: ClassVar[str] = "The distro's own"

    @abstractmethod
    def layout(self, runtime: RuntimeLayout) -> Layout:
        """`runtime` is where that is when it runs as the system's own service."""

    def stock_layout(self, runtime: RuntimeLayout, variable: Callable[[str], str]) -> Layout:
        """On a node that no lab has built. `variable` refers to one that `finder` has set."""
        return self.layout(runtime)

    def public_version(self, kubernetes: str) -> str:
        """The nearest to this version that its script can install from the network."""
        return kubernetes

    @property
    def sources(self) -> list[Path]:
        paths = [self.scripts / f"{self.name}.sh", self.scripts / self.name]
        return [path for path in paths if path.exists()]

    def refusal(self, guest: Guest) -> str:
        """Why it cannot run on this guest, with what to do instead; or nothing."""
        return ""

    def own_download(self, version: str) -> Download | None:
        return None

    def downloads(self, version: str, payload: Path | None) -> list[Download]:
        """What a guest that was not built here has to fetch, apart from its system's packages."""
        registry = Download(
            "container images",
            f"{setting('REGISTRY_MIRROR', 'https://registry.k8s.io')}/v2/",
            f"set KUBEFAULT_REGISTRY_MIRROR, hand in images/ in KUBEFAULT_PAYLOAD, or {BUILT_HERE}",
            any_answer=True,
        )
        sought = {"images": registry, self.handed_in_as: self.own_download(version)}
        return [
            d for part, d in sought.items() if d and not (payload and (payload / part).exists())
        ]

    def reports(self, node: Node) -> dict[str, bytes]:
        """What the distro's own maintainers ask for in a bug report, by file name."""
        return {}


def release_binaries(version: str) -> Download:
    """For a distro whose script calls `ensure_binaries`."""
    exact = f"v{version}/bin/linux/{ARCHITECTURE.debian}/kubelet.sha256"
    file = exact if version.count(".") == 2 else f"stable-{version}.txt"
    return Download(
        f"the binaries of Kubernetes {version}",
        f"{setting('DOWNLOADS', 'https://dl.k8s.io')}/release/{file}",
        f"set KUBEFAULT_DOWNLOADS, hand in bin/ in KUBEFAULT_PAYLOAD, or {BUILT_HERE}",
    )
