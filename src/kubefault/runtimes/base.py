"""What the lab asks of a container runtime."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from kubefault.guests.systems import ARCHITECTURE, Guest
from kubefault.host.download import Download
from kubefault.node.layout import RuntimeLayout


class Runtime(ABC):
    name: ClassVar[str]
    # Where it is when it runs as the system's own service.
    layout: ClassVar[RuntimeLayout]
    # A folder with `runtime.sh`, which the distros' scripts call as they install a node.
    scripts: ClassVar[Path]
    # The releases to prefer where a scenario allows a range.
    usual_versions: ClassVar[tuple[str, ...]] = ()
    repository: ClassVar[str]
    # Set-up steps ask for these.
    capabilities: ClassVar[frozenset[str]] = frozenset()
    # For exports: a Jinja template of its maintainers' bug form.
    issue_form: ClassVar[Path | None] = None

    @property
    def cri_name(self) -> str:
        """As it stands before `://` in a node's containerRuntimeVersion."""
        return self.name

    @property
    def mounts(self) -> str:
        """A pattern for the paths at which it mounts things for containers."""
        return f"/{self.name}/"

    @property
    @abstractmethod
    def library(self) -> str:
        """Shell functions for set-up steps; `containerd.sh` lists them."""

    @abstractmethod
    def releases(self, guest: Guest) -> list[str]:
        """Those that this guest can be given, oldest first."""

    @abstractmethod
    def programs(self, version: str, architecture: str = ARCHITECTURE.debian) -> Path:
        """A folder on the host with that release's programs. A bare minor means its newest."""

    @abstractmethod
    def download(self, version: str) -> Download:
        """What a guest with a network has to reach, to fetch that release by itself."""
