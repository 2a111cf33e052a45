"""Kernel arguments for a guest that has its own boot loader."""

from collections.abc import Sequence
from pathlib import Path

from kubefault.errors import LabError
from kubefault.node.boot import current_boot, wait_for_next_boot
from kubefault.node.node import Node
from kubefault.progress import stage

SCRIPT = Path(__file__).with_name("kernel-args.sh")
_SECONDS = 600


def reboot_with(node: Node, arguments: Sequence[str]) -> None:
    with stage(f"rebooting {node.name} with its kernel arguments"):
        boot = current_boot(node)
        node.must(SCRIPT.read_text(), seconds=_SECONDS, env={"ARGS": " ".join(arguments)})
        wait_for_next_boot(node, boot, _SECONDS)
        # Root can log in before the network and the other services are up.
        node.run("systemctl is-system-running --wait", seconds=_SECONDS)
    command_line = node.read("/proc/cmdline")
    if missing := [argument for argument in arguments if argument not in command_line.split()]:
        raise LabError(f"{node.name}'s boot loader did not pass {missing[0]}: {command_line}")
