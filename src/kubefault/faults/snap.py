"""Faults that act through snapd."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from kubefault.faults.base import Fault, KillMode
from kubefault.schema import Text, problem


class SnapRefresh(Fault):
    """Refresh the Kubernetes snap once. Proof: `current` points at a new revision."""

    name = "snap-refresh"
    script = Path(__file__).with_name("snap-refresh.sh")
    seconds = 600

    unit: str = Field("runtime", description="The unit that `kill_mode` is for.")
    kill_mode: KillMode | None = Field(None, description="For this refresh, in place of its own.")
    wait: bool = Field(True, description="If false, go on as soon as the new revision is linked.")
    channel: Text | None = Field(None, description="Refresh from the store, to this channel.")
    revision: Text | None = Field(None, description="Or to this revision.")
    file: Text | None = Field(
        None, description="Or to this file on the node. By default, the snap that it started with."
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.channel, self.revision, self.file].count(None) < 2:
            raise problem("give at most one of channel, revision and file")
        return self
