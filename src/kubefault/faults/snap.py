"""Faults that act through snapd."""

from pathlib import Path

from pydantic import Field

from kubefault.faults.base import Fault, KillMode


class SnapRefresh(Fault):
    """Refresh the Kubernetes snap once. Proof: `current` points at a new revision."""

    name = "snap-refresh"
    script = Path(__file__).with_name("snap-refresh.sh")
    seconds = 600

    unit: str = Field("runtime", description="The unit that `kill_mode` is for.")
    kill_mode: KillMode | None = Field(None, description="For this refresh, in place of its own.")
    wait: bool = Field(True, description="If false, go on as soon as the new revision is linked.")
