"""Faults that act on a block device."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from kubefault.faults.paths import NodePath
from kubefault.faults.storage import FolderFault


class DisturbDisk(FolderFault):
    """Make the device-mapper device under a volume fail or stall. Proof: a read of it does."""

    name = "disturb-disk"
    script = Path(__file__).with_name("disturb-disk.sh")

    folder: NodePath = Field(description="On that device, such as `{pod: db, volume: data}`.")
    mode: Literal["failing", "stalled"] = Field(
        description="Each request gets an I/O error, or waits for the undo."
    )
