"""What a lab is, once every choice has been made."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kubefault.errors import InvalidInput, unknown_word
from kubefault.host.digests import file_sha256

# The default comes first.
CHOICES = {
    "provider": ("qemu", "vagrant"),
    "os": ("debian-13", "debian-12", "ubuntu-24.04", "ubuntu-22.04"),
    "distro": ("kubeadm", "labsnap", "microk8s"),
    "accelerator": ("auto", "kvm", "tcg"),
}
COMPONENTS = ("kubelet", "containerd", "shim", "runc")
DEFAULT_KUBERNETES = "1.32.3"
# The system of a `--lab-image` that the user has not named.
UNNAMED_OS = "image"

SETTINGS = {
    **{name: f"one of {', '.join(choices)}" for name, choices in CHOICES.items()},
    "kubernetes": f"a version, a bare minor, or a comma-separated list ({DEFAULT_KUBERNETES})",
    "image": "the path or URL of a cloud image to boot under qemu",
}


@dataclass(frozen=True)
class LabSpec:
    provider: str = "qemu"
    os: str = "debian-13"
    distro: str = "kubeadm"
    kubernetes: str = DEFAULT_KUBERNETES
    accelerator: str = "auto"
    image: str = ""
    nodes: int = 1
    kernel_args: tuple[str, ...] = ()
    kubelet_config: Mapping[str, Any] = field(default_factory=dict)
    kubelet_flags: tuple[str, ...] = ()
    runtime_cgroup_driver: str | None = None
    images: tuple[Path, ...] = ()
    shim_path: str = "current"
    binaries: Mapping[str, Path] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.distro},{self.os},{self.kubernetes}"

    @property
    def is_built_here(self) -> bool:
        """Such a guest has all that it needs. Any other fetches it from the network."""
        return self.os.startswith("debian") and not self.image

    @property
    def node_settings(self) -> dict[str, Any]:
        """The settings that are applied to a running node, where they are not the default."""
        names = ("kubelet_config", "kubelet_flags", "runtime_cgroup_driver", "images", "shim_path")
        binaries = {"binaries": self.binary_hashes} if self.binaries else {}
        return self._not_default(*names) | binaries

    @property
    def binary_hashes(self) -> dict[str, str]:
        """SHA-256, by component."""
        return {name: file_sha256(path) for name, path in self.binaries.items()}

    @property
    def departures(self) -> dict[str, Any]:
        """All that sets this lab apart from one stock node, with no path of the host in it."""
        images = {"images": [image.name for image in self.images]} if self.images else {}
        return self.node_settings | self._not_default("nodes", "kernel_args") | images

    def _not_default(self, *names: str) -> dict[str, Any]:
        default = LabSpec()
        return {n: getattr(self, n) for n in names if getattr(self, n) != getattr(default, n)}


def checked(asked: Mapping[str, str]) -> dict[str, str]:
    """The user's `--lab-*` settings, with the versions spelt one way."""
    for name, choices in CHOICES.items():
        if asked.get(name, choices[0]) not in choices:
            raise InvalidInput(f"--lab-{name}: {unknown_word(name, asked[name], choices)}")
    if "kubernetes" not in asked:
        return dict(asked)
    versions = [text.strip().removeprefix("v") for text in asked["kubernetes"].split(",")]
    for version in versions:
        if not re.fullmatch(r"\d+\.\d+(\.\d+)?", version):
            raise InvalidInput(f"--lab-kubernetes: {version!r} is not like 1.32 or 1.32.3")
    return {**asked, "kubernetes": ",".join(dict.fromkeys(versions))}


def checked_binaries(given: Sequence[str], base: Path) -> dict[str, Path]:
    """From the user's `--lab-binary COMPONENT=PATH`."""
    binaries = {}
    for component, _, name in (text.partition("=") for text in given):
        if component not in COMPONENTS:
            why = unknown_word("component", component, COMPONENTS)
            raise InvalidInput(f"--lab-binary takes COMPONENT=PATH: {why}")
        binaries[component] = path = base / Path(name).expanduser()
        try:
            with path.open("rb") as content:
                is_program = content.read(4) == b"\x7fELF"
        except OSError as error:
            raise InvalidInput(f"--lab-binary: cannot read {path}: {error.strerror}") from None
        if not is_program:
            raise InvalidInput(f"--lab-binary: {path} is not a Linux program")
    return binaries


def node_name(number: int) -> str:
    return f"node{number}"


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))
