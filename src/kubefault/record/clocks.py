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
        by_clock, uptime = (
            int(record[f"__{c}_TIMESTAMP"]) / 1e6 for c in ("REALTIME", "MONOTONIC")
        )
        return self.checked(by_clock, record["_BOOT_ID"], uptime)

    def checked(self, by_clock: float, boot_id: str, uptime: float) -> float:
        """By the node's clock, which is the more exact, unless the uptime shows it was wrong."""
        if (boot := self._boots.get(boot_id)) is None:
            return by_clock
        by_uptime = boot.began + uptime
        return by_uptime if abs(by_clock - by_uptime) > _TOLERANCE_SECONDS else by_clock
