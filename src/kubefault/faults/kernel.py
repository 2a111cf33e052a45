"""Faults that act on the kernel's settings, and on what it has to give."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from kubefault.faults.base import Fault, Target
from kubefault.schema import Seconds, Text, matching


class SetSysctl(Fault):
    """Set a kernel parameter. Proof: the kernel gives the new value back."""

    name = "set-sysctl"
    script = Path(__file__).with_name("set-sysctl.sh")

    key: Annotated[str, matching(r"\w[\w./-]*", "a kernel parameter's name")] = Field(
        description="Such as `fs.inotify.max_user_instances`."
    )
    value: Text = Field(description="It must differ from the present one.")


class StepClock(Fault):
    """Step the node's clock, with time sync stopped. Proof: the clock against the uptime."""

    name = "step-clock"
    script = Path(__file__).with_name("step-clock.sh")
    moves_clock = True

    by: Seconds = Field(ge=20, description="At least 20 s. The undo steps it the other way.")
    direction: Literal["forward", "back"] = Field("forward", description="Which way.")

    def environment(self, target: Target) -> dict[str, str]:
        return {"BY": str(round(self.by if self.direction == "forward" else -self.by))}


class MemoryPressure(Fault):
    """Take memory from outside the pods. Proof: how much is held."""

    name = "memory-pressure"
    script = Path(__file__).with_name("memory-pressure.sh")

    leave: int = Field(ge=32, description="How many MiB of MemAvailable remain.")


class PidPressure(Fault):
    """Lower the limit on tasks to just above their number. Proof: the kernel's limit."""

    name = "pid-pressure"
    script = Path(__file__).with_name("pid-pressure.sh")

    leave: int = Field(ge=20, description="How many more can start. The undo needs a few.")
