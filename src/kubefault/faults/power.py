"""Faults that take the whole node down, and let it boot again."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from kubefault.faults.base import Fault, Target
from kubefault.schema import OneOrMore, Text, matching

_Argument = Annotated[Text, matching(r"\S+", "one kernel argument, such as apparmor=0")]


class _Boot(Fault):
    script = Path(__file__).with_name("reboot.sh")
    helpers = (Path(__file__).with_name("boot.sh"),)
    reboots = True
    # systemd gives containers 90 s to stop.
    seconds = 600


class Reboot(_Boot):
    """Shut the node down in order, and boot it. Proof: the kernel has a new boot ID."""

    name = "reboot"

    def environment(self, target: Target) -> dict[str, str]:
        return {"HOW": "orderly"}


class CutPower(_Boot):
    """Reset the node at once, so that unsynced writes are lost. Proof: a new boot ID."""

    name = "cut-power"

    def environment(self, target: Target) -> dict[str, str]:
        return {"HOW": "abrupt"}


class AddKernelArgs(_Boot):
    """Reboot with more kernel arguments, through kexec. Proof: /proc/cmdline has them."""

    name = "add-kernel-args"
    script = Path(__file__).with_name("add-kernel-args.sh")

    args: Annotated[list[_Argument], OneOrMore] = Field(
        min_length=1, description="One or a list. The undo is another reboot."
    )
