"""Add-ons: what a real application expects of a cluster. Each is a script and its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from kubefault.guests.payload import coredns_image
from kubefault.host.bundled import PROVISIONING
from kubefault.node.node import Node
from kubefault.schema import OneOrMore
from kubefault.setup.base import Inputs, Parts, SetupStep
from kubefault.setup.contents import debs_for

AddonName = Literal["dns", "registry", "storage", "devices"]


@dataclass(frozen=True)
class _Addon:
    files: tuple[str, ...]
    packages: tuple[str, ...] = ()
    caveat: str = ""


_ADDONS: dict[AddonName, _Addon] = {
    "dns": _Addon(("dns.yaml",)),
    "registry": _Addon(("registry.yaml",), ("busybox-static", "docker-registry")),
    "storage": _Addon(
        ("wire.py", "storage.py", "provisioner.py", "storage.yaml"),
        ("dmsetup", "e2fsprogs", "python3-grpcio"),
        "The CSI driver `storage.lab` is the lab's own: a small node plugin over real gRPC.",
    ),
    "devices": _Addon(
        ("wire.py", "devices.py"),
        ("python3-grpcio",),
        "The device plugin for `devices.lab/device` is the lab's own: a small one over real gRPC.",
    ),
}


class Addons(SetupStep[Annotated[list[AddonName], OneOrMore]]):
    key = "addons"
    is_worth_a_snapshot = True

    @property
    def script(self) -> str:
        names = ["library", *self._chosen]
        return "\n".join(Path(__file__).with_name(f"{name}.sh").read_text() for name in names)

    @property
    def summary(self) -> list[AddonName]:
        return list(self._chosen)

    @property
    def caveats(self) -> list[str]:
        return [addon.caveat for addon in self._chosen.values() if addon.caveat]

    def environment(self) -> dict[str, str]:
        return {"PACKAGES": " ".join(self._packages)}

    def inputs(self) -> Inputs:
        names = (name for addon in self._chosen.values() for name in addon.files)
        return {name: (PROVISIONING / "addons" / name).read_bytes() for name in names}

    def supplies(self, parts: Parts, node: Node) -> Inputs:
        image = {"coredns.tar": coredns_image()} if "dns" in self.root else {}
        return {**image, **(debs_for(self._packages, parts, node) if self._packages else {})}

    @property
    def _chosen(self) -> dict[AddonName, _Addon]:
        """In one order, so that any spelling of the list has the same snapshot."""
        return {name: addon for name, addon in _ADDONS.items() if name in self.root}

    @property
    def _packages(self) -> list[str]:
        return sorted({name for addon in self._chosen.values() for name in addon.packages})
