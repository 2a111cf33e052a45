"""What a lab is, once every choice has been made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# The default comes first.
CHOICES = {
    "provider": ("qemu", "vagrant"),
    "os": ("debian-13", "debian-12", "ubuntu-24.04", "ubuntu-22.04"),
    "distro": ("kubeadm", "labsnap", "microk8s"),
    "accelerator": ("auto", "kvm", "tcg"),
}
DEFAULT_KUBERNETES = "1.32.3"


@dataclass(frozen=True)
class LabSpec:
    provider: str = "qemu"
    os: str = "debian-13"
    distro: str = "kubeadm"
    kubernetes: str = DEFAULT_KUBERNETES
    accelerator: str = "auto"
    nodes: int = 1
    kernel_args: tuple[str, ...] = ()
    kubelet_config: Mapping[str, Any] = field(default_factory=dict)
    kubelet_flags: tuple[str, ...] = ()
    runtime_cgroup_driver: str | None = None
    images: tuple[Path, ...] = ()
    shim_path: str = "current"

    @property
    def label(self) -> str:
        return f"{self.distro},{self.os},{self.kubernetes}"

    @property
    def node_settings(self) -> dict[str, Any]:
        """The settings that are applied to a running node, where they are not the default."""
        names = ("kubelet_config", "kubelet_flags", "runtime_cgroup_driver", "images", "shim_path")
        default = LabSpec()
        return {n: getattr(self, n) for n in names if getattr(self, n) != getattr(default, n)}


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))
