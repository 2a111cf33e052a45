"""Copying a unit's journal into the history. Lines carry their time, so it is read on demand."""

import json
import shlex
import time

from kubefault.history import History, JournalLine, JournalRead
from kubefault.node.node import Node

_CLOCK_TOLERANCE_SECONDS = 15
_JOURNALCTL = "journalctl -q --all -o json --output-fields=MESSAGE"
# AppArmor's denials reach the journal through the audit socket, where that is on.
_KERNEL = "_TRANSPORT=kernel + _TRANSPORT=audit"


class JournalReader:
    def __init__(self, node: Node, unit: str, history: History) -> None:
        self._node, self._unit, self._history = node, unit, history
        self._position = f"--since=@{history.epoch:.3f}"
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
        if abs(int(self._node.must("date +%s")) - time.time()) > _CLOCK_TOLERANCE_SECONDS:
            return f"the clock of {self._node.name} has moved, so its lines cannot be dated"
        for record in records:
            self._position = f"--after-cursor={record['__CURSOR']}"
            message = record.get("MESSAGE") or ""
            text = message if isinstance(message, str) else bytes(message).decode(errors="replace")
            at = round(int(record["__REALTIME_TIMESTAMP"]) / 1e6 - self._history.epoch, 6)
            self._history.add(JournalLine(at=at, node=self._node.name, unit=self._unit, text=text))
        self._exists = (
            self._exists or bool(records) or self._node.unit(name).show("LoadState") != "not-found"
        )
        return "" if self._exists else f"{self._node.name} has no unit {name}"
