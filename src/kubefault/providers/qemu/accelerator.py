"""Choosing KVM only where a guest really boots under it: /dev/kvm can open and yet not work."""

import os
import platform
from pathlib import Path

from kubefault.errors import LabError
from kubefault.images import programs
from kubefault.images.cache import cached
from kubefault.images.debian import BaseGuest
from kubefault.progress import log, stage

QEMU = "qemu-system-x86_64"

# Without AVX, which QEMU emulates more slowly than the plain code that it would replace.
# A kubeadm node's translated code outgrows 1 GB, and a full buffer is thrown away whole.
ARGUMENTS = {
    "tcg": ["-accel", "tcg,thread=multi,tb-size=2047", "-cpu", "Nehalem"],
    "kvm": ["-accel", "kvm", "-cpu", "host"],
}

_PROBE_SECONDS = 10


def choose_accelerator(wanted: str, guest: BaseGuest, qemu_version: str) -> str:
    if wanted == "tcg":
        log.info("using emulation (tcg), as asked")
        return "tcg"
    obstacle = _kvm_obstacle(guest, qemu_version, afresh=wanted == "kvm")
    if not obstacle:
        log.info("using KVM")
        return "kvm"
    if wanted == "kvm":
        raise LabError(f"KVM was asked for, but {obstacle}")
    log.info("using emulation (tcg), which is slow, because %s", obstacle)
    return "tcg"


def _kvm_obstacle(guest: BaseGuest, qemu_version: str, *, afresh: bool) -> str:
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return "this user cannot open /dev/kvm"

    def probe(folder: Path) -> None:
        with stage("trying to boot a kernel under KVM"):
            if _kernel_boots(guest):
                (folder / "works").touch()

    answer = cached("kvm-probe", [platform.node(), platform.release(), qemu_version], probe)
    if afresh and not (answer / "works").exists():
        probe(answer)  # a busy host may have failed the first try
    return "" if (answer / "works").exists() else "a guest does not boot under this host's KVM"


def _kernel_boots(guest: BaseGuest) -> bool:
    """With no disk, a kernel that works runs as far as looking for one, panics and exits."""
    try:
        console = programs.run(
            *(QEMU, "-M", "q35", *ARGUMENTS["kvm"], "-m", "512", "-smp", "2", "-no-reboot"),
            *("-nodefaults", "-display", "none", "-serial", "stdio"),
            *("-kernel", guest.kernel, "-append", "console=ttyS0 quiet panic=-1"),
            seconds=_PROBE_SECONDS,
        )
    except LabError:
        return False
    return "Unable to mount root fs" in console
