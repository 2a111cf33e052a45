"""Telling one boot of a node from the next."""

import time
from contextlib import suppress
from dataclasses import dataclass

from kubefault.errors import LabError
from kubefault.node.node import Node

_ASK = "cat /proc/sys/kernel/random/boot_id /proc/uptime; echo $EPOCHSECONDS"


@dataclass(frozen=True)
class Boot:
    id: str  # as the journal spells it
    began: float  # when its uptime was zero, by the host's clock
    clock_error: float


def current_boot(node: Node, seconds: float = 60) -> Boot:
    boot_id, uptime, _, clock = node.must(_ASK, seconds=seconds).split()
    now = time.time()
    return Boot(boot_id.replace("-", ""), now - float(uptime), int(clock) - now)


def wait_for_next_boot(node: Node, last: Boot, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(3)
        with suppress(LabError):  # it is on its way down, or up
            node.channel().wait_for_login(left)
            if current_boot(node, seconds=5).id != last.id:
                return
    raise LabError(f"{node.name} has not booted again within {seconds:g} s")
