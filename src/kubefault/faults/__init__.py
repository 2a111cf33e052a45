"""The faults. Other packages add theirs through the entry point group `kubefault.faults`."""

from functools import cache

from kubefault.faults.api import DeletePod, Drain, Evict
from kubefault.faults.apparmor import DenySignals, UnloadProfile
from kubefault.faults.base import Fault
from kubefault.faults.cgroup import RemoveController
from kubefault.faults.disk import DisturbDisk
from kubefault.faults.kernel import MemoryPressure, PidPressure, SetSysctl, StepClock
from kubefault.faults.load import LoadCpu, LoadDisk
from kubefault.faults.network import CutNetwork, DegradeNetwork, DisturbRegistry
from kubefault.faults.power import AddKernelArgs, CutPower, Reboot
from kubefault.faults.process import (
    DelaySyscall,
    FailSyscall,
    FreezeProcess,
    KillProcess,
    StopSandbox,
)
from kubefault.faults.service import ConfigureService, RestartService, StopService
from kubefault.faults.shell import Shell
from kubefault.faults.snap import SnapRefresh
from kubefault.faults.storage import CorruptFile, FillDisk, FuseMount, RemoveFile, WriteFile
from kubefault.faults.swap import SwapBinary
from kubefault.host.plugins import by_name, offered

__all__ = [
    "AddKernelArgs",
    "ConfigureService",
    "CorruptFile",
    "CutNetwork",
    "CutPower",
    "DegradeNetwork",
    "DelaySyscall",
    "DeletePod",
    "DenySignals",
    "DisturbDisk",
    "DisturbRegistry",
    "Drain",
    "Evict",
    "FailSyscall",
    "Fault",
    "FillDisk",
    "FreezeProcess",
    "FuseMount",
    "KillProcess",
    "LoadCpu",
    "LoadDisk",
    "MemoryPressure",
    "PidPressure",
    "Reboot",
    "RemoveController",
    "RemoveFile",
    "RestartService",
    "SetSysctl",
    "Shell",
    "SnapRefresh",
    "StepClock",
    "StopSandbox",
    "StopService",
    "SwapBinary",
    "UnloadProfile",
    "WriteFile",
]


@cache
def known_faults() -> dict[str, type[Fault]]:
    own = [globals()[name] for name in __all__ if name != "Fault"]
    return by_name("fault", [*own, *offered("fault")])
