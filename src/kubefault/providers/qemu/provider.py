"""Snapshots as three files a node: the RAM, a disk overlay and the devices' state.

A restore maps the RAM copy-on-write, so it takes no longer for a large guest than a small one.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import ClassVar

from kubefault.errors import GuestPanicked, LabError
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host import programs
from kubefault.host.cache import build_of, cached, discard
from kubefault.host.resources import GB
from kubefault.node.node import node_name
from kubefault.progress import log, stage
from kubefault.providers.base import Fleet, Machines
from kubefault.providers.qemu.accelerator import ARGUMENTS, choose_accelerator, cpu_identity
from kubefault.providers.qemu.fleet import QemuFleet
from kubefault.providers.qemu.machine import qemu_version
from kubefault.providers.qemu.media import escaped, media_for


class QemuProvider:
    programs: ClassVar[Mapping[str, str]] = {
        ARCHITECTURE.qemu: ARCHITECTURE.qemu_package,
        "qemu-img": "qemu-utils",
        "setpriv": "util-linux",
        "ssh-keygen": "openssh-client",
    }
    needs_linux: ClassVar[bool] = True
    has_quick_snapshots: ClassVar[bool] = True

    def __init__(self, machines: Machines) -> None:
        self._api_port, self._hardware = machines.api_port, machines.hardware
        self._nodes = [node_name(number) for number in range(1, machines.nodes + 1)]
        self._version = qemu_version()
        self._media = media_for(machines)
        self.accelerator = choose_accelerator(machines.accelerator, self._media)

    def snapshot(
        self,
        name: str,
        inputs: Sequence[str | Path],
        prepare: Callable[[Fleet], None],
        parent: Path | None = None,
    ) -> Path:
        def build(folder: Path) -> None:
            with ExitStack() as scratch:
                rams = {node: scratch.enter_context(_scratch_ram()) for node in self._nodes}
                for node, ram in rams.items():
                    self._make_overlay(folder / node, parent and parent / node)
                    if parent:
                        _copy_sparse(parent / node / "ram", ram)
                with stage("restoring the lab" if parent else "booting the lab"):
                    fleet = self._start(folder, rams, resume=parent, throwaway=False)
                with fleet.destroyed_on_error():
                    prepare(fleet)
                    fleet.save(folder)
                fleet.destroy()
                for node, ram in rams.items():
                    _copy_sparse(ram, folder / node / "ram")

        hardware = [self._version, self.accelerator, str(self._hardware), *self._nodes]
        origin = build_of(parent) if parent else self._media.identity
        booted_with = self._media.boot_arguments(self.accelerator)
        identity = [*hardware, *cpu_identity(self.accelerator), origin, *booted_with, *inputs]
        room = (self._hardware.memory * 2**20 + GB) * len(self._nodes)
        try:
            return cached(name, identity, build, room=room)
        except GuestPanicked as panic:
            # An emulated kernel does so now and then, with nothing wrong in the guest.
            log.info("%s\nbuilding %s once more", panic, name)
            return cached(name, identity, build, room=room)

    def restore(self, snapshot: Path) -> Fleet:
        rams = {node: snapshot / node / "ram" for node in self._nodes}
        return self._start(snapshot, rams, resume=snapshot, throwaway=True)

    def discard(self, snapshot: Path) -> None:
        discard(snapshot)

    def _make_overlay(self, folder: Path, parent: Path | None) -> None:
        backing = parent / "disk.qcow2" if parent else self._media.disk
        folder.mkdir()
        programs.run(
            *("qemu-img", "create", "-f", "qcow2", "-F", backing.suffix[1:]),
            *("-b", os.path.relpath(backing, folder), folder / "disk.qcow2"),
        )
        if self._hardware.disk and not parent:
            _grow(folder / "disk.qcow2", self._hardware.disk)

    def _start(
        self, folder: Path, rams: dict[str, Path], *, resume: Path | None, throwaway: bool
    ) -> QemuFleet:
        share, discard_writes = ("off", "on") if throwaway else ("on", "off")
        size, cpus = f"{self._hardware.memory}M", str(self._hardware.cpus)
        memory = f"memory-backend-file,id=ram,size={size},share={share}"
        disk = f"if=virtio,format=qcow2,cache=unsafe,snapshot={discard_writes}"
        hardware = [
            [
                *("-M", f"{ARCHITECTURE.qemu_machine},memory-backend=ram"),
                *ARGUMENTS[self.accelerator],
                *("-smp", cpus, "-m", size, "-object", f"{memory},mem-path={escaped(ram)}"),
                *("-drive", f"{disk},file={escaped(folder / node / 'disk.qcow2')}"),
                *self._media.arguments(self.accelerator),
                *("-device", "virtio-rng-pci"),
                *(("-incoming", "defer") if resume else ()),
            ]
            for node, ram in rams.items()
        ]
        fleet = QemuFleet(self._media, self._api_port)
        with fleet.destroyed_on_error():
            fleet.start(hardware, resume)
        return fleet


def _grow(disk: Path, gibibytes: int) -> None:
    size = json.loads(programs.run("qemu-img", "info", "--output=json", disk))["virtual-size"]
    if gibibytes * 2**30 < size:
        raise LabError(f"`disk` cannot be smaller than the guest's image, of {size / 2**30:g}Gi")
    programs.run("qemu-img", "resize", disk, f"{gibibytes}G")


@contextmanager
def _scratch_ram() -> Iterator[Path]:
    """A file in memory. One on disk would be written back all the time, and slow the guest."""
    with os.fdopen(os.memfd_create("kubefault-ram"), "rb") as memory:
        yield Path(f"/proc/{os.getpid()}/fd/{memory.fileno()}")


def _copy_sparse(source: Path, target: Path) -> None:
    programs.run("cp", "--sparse=always", source, target, seconds=600)
