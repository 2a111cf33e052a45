"""Choosing KVM only where a guest really boots under it: /dev/kvm can open and yet not work."""

import os
import platform
import re
import time
from pathlib import Path

from kubefault.errors import LabError
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host.cache import build_of, cached
from kubefault.progress import log, stage
from kubefault.providers.qemu.machine import QemuMachine, qemu_version
from kubefault.providers.qemu.media import BootMedia, escaped

# A kubeadm node's translated code outgrows 1 GB, and a full buffer is thrown away whole.
ARGUMENTS = {
    "tcg": ["-accel", "tcg,thread=multi,tb-size=2047", "-cpu", ARCHITECTURE.emulated_cpu],
    "kvm": ["-accel", "kvm", "-cpu", "host"],
}

_CPU_INFO = Path("/proc/cpuinfo")
_CPU_FACT = re.compile(r"^(?:vendor_id|cpu family|model|stepping|flags)\s*:.*", re.MULTILINE)
_PROBE_SECONDS = 15
_USER_SPACE = re.compile(r"Run /\S*init as init process|systemd\[1\]")


def choose_accelerator(wanted: str, media: BootMedia) -> str:
    if wanted == "tcg":
        log.info("using emulation (tcg), as asked")
        return "tcg"
    obstacle = _kvm_obstacle(media, afresh=wanted == "kvm")
    if not obstacle:
        log.info("using KVM")
        return "kvm"
    if wanted == "kvm":
        raise LabError(f"KVM was asked for, but {obstacle}")
    log.info("using emulation (tcg), which is slow, because %s", obstacle)
    return "tcg"


def cpu_identity(accelerator: str) -> list[str]:
    """Under KVM a guest sees the host's CPU, and its saved state is of no use on another."""
    return sorted(set(_CPU_FACT.findall(_CPU_INFO.read_text()))) if accelerator == "kvm" else []


def _kvm_obstacle(media: BootMedia, *, afresh: bool) -> str:
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return "this user cannot open /dev/kvm"

    def probe(folder: Path) -> None:
        with stage("trying to boot a kernel under KVM"):
            if _kernel_boots(media):
                (folder / "works").touch()

    host = [platform.node(), platform.release(), qemu_version(), *cpu_identity("kvm")]
    # Not `media.identity`, which would ask again for each version of Kubernetes.
    guest = [build_of(media.disk.parent), *media.boot_arguments("kvm")]
    answer = cached("kvm-probe", [*host, *guest], probe)
    if afresh and not (answer / "works").exists():
        probe(answer)  # a busy host may have failed the first try
    return "" if (answer / "works").exists() else "a guest does not boot under this host's KVM"


def _kernel_boots(media: BootMedia) -> bool:
    disk = f"if=virtio,format={media.disk_format},snapshot=on,file={escaped(media.disk)}"
    machine = QemuMachine(
        [
            *(
                "-M",
                ARCHITECTURE.qemu_machine,
                *ARGUMENTS["kvm"],
                "-m",
                "1024",
                "-smp",
                "2",
                "-drive",
                disk,
            ),
            *media.arguments("kvm", "loglevel=7"),
        ]
    )
    deadline = time.monotonic() + _PROBE_SECONDS
    try:
        machine.load(None)
        machine.run()
        while not _USER_SPACE.search(machine.console()):
            machine.ensure_running()
            if time.monotonic() > deadline:
                return False
            time.sleep(0.2)
        return True
    except LabError:
        return False
    finally:
        machine.destroy()
