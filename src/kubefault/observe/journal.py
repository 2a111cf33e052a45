"""Copying a unit's journal into the history. Lines carry their time, so it is read on demand."""

import json
import shlex
from collections.abc import Mapping

from kubefault.history import History, JournalLine, JournalRead
from kubefault.node.boot import Boot, current_boot
from kubefault.node.node import Node

_CLOCK_TOLERANCE_SECONDS = 15
_JOURNALCTL = "journalctl -q --all -o json --output-fields=MESSAGE"
# AppArmor's denials reach the journal through the audit socket, where that is on.
_KERNEL = "_TRANSPORT=kernel + _TRANSPORT=audit"


class JournalReader:
    def __init__(self, node: Node, unit: str, history: History, since: float) -> None:
        self._node, self._unit, self._history = node, unit, history
        self._position = f"--since=@{since:.3f}"
        self._exists = unit == "kernel"

    def read(self) -> None:
        at = self._history.now()
        self._history.add(
            JournalRead(at=at, node=self._node.name, unit=self._unit, error=self._copy())
        )

    def _copy(self) -> str:
        name = self._node.layout.unit(self._unit)
        source = _KERNEL if self._unit == "kernel" else shlex.quote(f"--unit={name}")
        result = self._node.run(f"{_JOURNALCTL} {shlex.quote(self._position)} {source}")
        if not result.ok:
            return f"journalctl: {result.complaint}"
        try:
            records = [json.loads(line) for line in result.stdout.split("\n") if line]
        except json.JSONDecodeError:
            return f"{name} logged more than can be read at once"
        boot = current_boot(self._node)
        for record in records:
            self._position = f"--after-cursor={record['__CURSOR']}"
            message = record.get("MESSAGE") or ""
            text = message if isinstance(message, str) else bytes(message).decode(errors="replace")
            if (at := round(written_at(record, boot) - self._history.epoch, 6)) >= 0:
                line = JournalLine(at=at, node=self._node.name, unit=self._unit, text=text)
                self._history.add(line)
        self._exists = (
            self._exists or bool(records) or self._node.unit(name).show("LoadState") != "not-found"
        )
        return "" if self._exists else f"{self._node.name} has no unit {name}"


def written_at(record: Mapping[str, str], boot: Boot) -> float:
    """By the node's clock, which is the more exact, unless its uptime shows that it was wrong."""
    by_clock = int(record["__REALTIME_TIMESTAMP"]) / 1e6
    by_uptime = boot.began + int(record["__MONOTONIC_TIMESTAMP"]) / 1e6
    was_wrong = abs(by_clock - by_uptime) > _CLOCK_TOLERANCE_SECONDS
    return by_uptime if was_wrong and record["_BOOT_ID"] == boot.id else by_clock
