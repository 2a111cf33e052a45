"""This machine as a report names it. Nothing here says whose it is."""

import os
import platform
from importlib.metadata import version

from kubefault.errors import LabError
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host import programs, resources

_HYPERVISORS = (ARCHITECTURE.qemu, "vagrant", "virsh", "VBoxManage")


def host_facts() -> dict[str, str]:
    return {
        "kubefault": version("kubefault"),
        "python": platform.python_version(),
        "system": _system(),
        "kernel": f"{platform.release()} {platform.machine()}",
        "cores": str(resources.cores()),
        "free memory": f"{resources.free_memory() / resources.GB:.1f} GB",
        "/dev/kvm": "can be opened" if os.access("/dev/kvm", os.R_OK | os.W_OK) else "no access",
        **{program: _version_of(program) for program in _HYPERVISORS},
    }


def _system() -> str:
    try:
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        return f"{platform.system()} {platform.mac_ver()[0]}".strip()


def _version_of(program: str) -> str:
    try:
        programs.find(program)
    except LabError:
        return "not installed"
    try:
        return programs.run(program, "--version", seconds=30).strip().partition("\n")[0]
    except (LabError, OSError) as error:
        return " ".join(str(error).split())
