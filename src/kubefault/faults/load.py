"""Faults that keep a node busy."""

from pathlib import Path

from pydantic import Field

from kubefault.faults.base import Fault
from kubefault.faults.paths import NodePath
from kubefault.faults.storage import FolderFault

_SCRIPT = Path(__file__).with_name("load.sh")


class LoadCpu(Fault):
    """Spin in a service of its own, beside the kubelet. Proof: the CPU time that it takes."""

    name = "load-cpu"
    script = _SCRIPT

    workers: int = Field(8, ge=1, le=1000, description="How many processes spin.")
    weight: int = Field(
        100, ge=1, le=10000, description="Its CPUWeight. The kubelet and the runtime have 100."
    )


class LoadDisk(FolderFault):
    """Write and sync without a pause. Proof: the bytes that reach the disk."""

    name = "load-disk"
    script = _SCRIPT

    folder: NodePath = Field("$KUBELET_ROOT", description="A folder on that disk.")
    workers: int = Field(4, ge=1, le=1000, description="How many processes write, 16 MiB each.")
