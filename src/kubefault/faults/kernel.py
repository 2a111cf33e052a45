"""Faults that act on the kernel's settings, and on what it has to give."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from kubefault.faults.base import Fault
from kubefault.schema import Text, matching


class SetSysctl(Fault):
    """Set a kernel parameter. Proof: the kernel gives the new value back."""

    name = "set-sysctl"
    script = Path(__file__).with_name("set-sysctl.sh")

    key: Annotated[str, matching(r"\w[\w./-]*", "a kernel parameter's name")] = Field(
        description="Such as `fs.inotify.max_user_instances`."
    )
    value: Text = Field(description="It must differ from the present one.")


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
