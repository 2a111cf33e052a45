"""The faults. Other packages add theirs through the entry point group `kubefault.faults`."""

from functools import cache
from importlib.metadata import entry_points

from kubefault.faults.apparmor import DenySignals, UnloadProfile
from kubefault.faults.base import Fault
from kubefault.faults.cgroup import RemoveController
from kubefault.faults.service import RestartService
from kubefault.faults.shell import Shell
from kubefault.faults.snap import SnapRefresh

__all__ = [
    "DenySignals",
    "Fault",
    "RemoveController",
    "RestartService",
    "Shell",
    "SnapRefresh",
    "UnloadProfile",
]


@cache
def known_faults() -> dict[str, type[Fault]]:
    own: list[type[Fault]] = [
        DenySignals,
        RemoveController,
        RestartService,
        Shell,
        SnapRefresh,
        UnloadProfile,
    ]
    added = [entry.load() for entry in entry_points(group="kubefault.faults")]
    return {fault.name: fault for fault in [*added, *own]}
