"""Dating a node's journal by the host's clock, whatever has been done to the node's own."""

from collections.abc import Mapping

from kubefault.node.boot import Boot, current_boot
from kubefault.node.node import Node

_TOLERANCE_SECONDS = 15


class Clocks:
    def __init__(self, epoch: float) -> None:
        # No line of this trial bears an earlier date.
        self.earliest = epoch
        self._boots: dict[str, Boot] = {}

    def distrust(self) -> None:
        self.earliest = 0

    def look_at(self, node: Node) -> Boot:
        return self.remember(current_boot(node))

    def remember(self, boot: Boot) -> Boot:
        self._boots[boot.id] = boot
        if abs(boot.clock_error) > _TOLERANCE_SECONDS:
            self.distrust()
        return boot

    def date_of(self, record: Mapping[str, str]) -> float:
        """By the node's clock, which is the more exact, unless the uptime shows it was wrong."""
        by_clock = int(record["__REALTIME_TIMESTAMP"]) / 1e6
        if (boot := self._boots.get(record["_BOOT_ID"])) is None:
            return by_clock
        by_uptime = boot.began + int(record["__MONOTONIC_TIMESTAMP"]) / 1e6
        return by_uptime if abs(by_clock - by_uptime) > _TOLERANCE_SECONDS else by_clock
