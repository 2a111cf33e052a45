"""Snapshots as three files: the RAM, a disk overlay and the devices' state.

A restore maps the RAM copy-on-write, so it takes no longer for a large guest than a small one.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kubefault.errors import LabError
from kubefault.images import programs
from kubefault.images.cache import cached
from kubefault.images.conda import kubernetes_binaries
from kubefault.images.debian import SUITES, base_guest
from kubefault.images.payload import payload_disk
from kubefault.progress import stage
from kubefault.providers.base import Machine
from kubefault.providers.qemu.accelerator import ARGUMENTS, QEMU, choose_accelerator
from kubefault.providers.qemu.machine import QemuMachine
from kubefault.settings import LabSpec

_MEMORY = "3072M"
_KERNEL_ARGS = "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off"
# Emulation keeps poor time at boot, clears memory slowly, and translates code again if it moves.
_EMULATED_KERNEL_ARGS = (
    "no_timer_check tsc=reliable cryptomgr.notests init_on_alloc=0 transparent_hugepage=madvise "
    "norandmaps"
)


class QemuProvider:
    def __init__(self, spec: LabSpec, api_port: int) -> None:
        if spec.os not in SUITES:
            raise LabError(
                f"the qemu provider cannot boot {spec.os} yet; use {' or '.join(SUITES)}"
            )
        self._api_port = api_port
        self._version = programs.run(QEMU, "--version").splitlines()[0]
        programs.find("qemu-img")
        # First, because a version that is not to be had should not cost a guest build.
        binaries = kubernetes_binaries(spec.kubernetes)
        self._guest = base_guest(spec.os)
        self._payload = payload_disk(self._guest, binaries, spec.kubernetes)
        self.accelerator = choose_accelerator(spec.accelerator, self._guest, self._version)
        tuning = [_EMULATED_KERNEL_ARGS] if self.accelerator == "tcg" else []
        self._kernel_args = " ".join([_KERNEL_ARGS, *tuning, *spec.kernel_args])

    def snapshot(
        self,
        name: str,
        inputs: Sequence[str | Path],
        prepare: Callable[[Machine], None],
        parent: Path | None = None,
    ) -> Path:
        def build(folder: Path) -> None:
            backing = parent / "disk.qcow2" if parent else self._guest.disk
            programs.run(
                *("qemu-img", "create", "-f", "qcow2", "-F", backing.suffix[1:]),
                *("-b", os.path.relpath(backing, folder), folder / "disk.qcow2"),
            )
            with _scratch_ram() as ram:
                if parent:
                    _copy_sparse(parent / "ram", ram)
                with stage("restoring the guest" if parent else "booting the guest"):
                    machine = self._start(folder, ram, resume=parent, throwaway=False)
                with _destroyed_on_error(machine):
                    prepare(machine)
                    machine.save(folder / "devices")
                machine.destroy()
                _copy_sparse(ram, folder / "ram")

        hardware = [self._version, self.accelerator, _MEMORY, self._kernel_args]
        origin = parent.name if parent else self._payload.parent.name
        return cached(name, [*hardware, origin, *inputs], build)

    def restore(self, snapshot: Path) -> Machine:
        return self._start(snapshot, snapshot / "ram", resume=snapshot, throwaway=True)

    def _start(
        self, folder: Path, ram: Path, *, resume: Path | None, throwaway: bool
    ) -> QemuMachine:
        share, discard_writes = ("off", "on") if throwaway else ("on", "off")
        memory = f"memory-backend-file,id=ram,size={_MEMORY},share={share}"
        disk = f"if=virtio,format=qcow2,cache=unsafe,snapshot={discard_writes}"
        arguments = [
            *("-M", "q35,memory-backend=ram", *ARGUMENTS[self.accelerator], "-smp", "2"),
            *("-m", _MEMORY, "-object", f"{memory},mem-path={_escaped(ram)}"),
            *("-drive", f"{disk},file={_escaped(folder / 'disk.qcow2')}"),
            *("-drive", f"if=virtio,format=raw,readonly=on,file={_escaped(self._payload)}"),
            *("-device", "virtio-rng-pci"),
            *("-kernel", str(self._guest.kernel), "-initrd", str(self._guest.initrd)),
            *("-append", self._kernel_args),
            *(("-incoming", "defer") if resume else ()),
        ]
        machine = QemuMachine(arguments, self._api_port)
        with _destroyed_on_error(machine):
            machine.start(self._guest, resume / "devices" if resume else None)
        return machine


@contextmanager
def _scratch_ram() -> Iterator[Path]:
    """A file in memory. One on disk would be written back all the time, and slow the guest."""
    with os.fdopen(os.memfd_create("kubefault-ram"), "rb") as memory:
        yield Path(f"/proc/{os.getpid()}/fd/{memory.fileno()}")


def _copy_sparse(source: Path, target: Path) -> None:
    programs.run("cp", "--sparse=always", source, target, seconds=600)


@contextmanager
def _destroyed_on_error(machine: Machine) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        last_lines = "\n".join(machine.console().strip().splitlines()[-15:])
        machine.destroy()
        if isinstance(error, LabError) and last_lines:
            raise LabError(f"{error}\nThe console ended with:\n{last_lines}") from error
        raise


def _escaped(path: Path) -> str:
    return str(path).replace(",", ",,")
