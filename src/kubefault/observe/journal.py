"""Copying a unit's journal into the history. Lines carry their time, so it is read on demand."""

import json
import shlex

from kubefault.history import History, JournalLine, JournalRead
from kubefault.node.node import Node
from kubefault.observe.clocks import Clocks

_JOURNALCTL = "journalctl -q --all -o json --output-fields=MESSAGE"
# AppArmor's denials reach the journal through the audit socket, where that is on.
_KERNEL = "_TRANSPORT=kernel + _TRANSPORT=audit"


class JournalReader:
    def __init__(self, node: Node, unit: str, history: History, clocks: Clocks) -> None:
        self._node, self._unit, self._history = node, unit, history
        self._clocks = clocks
        self._after_the_last = ""
        self._exists = unit == "kernel"

    def read(self) -> None:
        at = self._history.now()
        self._history.add(
            JournalRead(at=at, node=self._node.name, unit=self._unit, error=self._copy())
        )

    def _copy(self) -> str:
        name = self._node.layout.unit(self._unit)
        source = _KERNEL if self._unit == "kernel" else shlex.quote(f"--unit={name}")
        self._clocks.look_at(self._node)
        position = self._after_the_last or f"--since=@{self._clocks.earliest:.3f}"
        result = self._node.run(f"{_JOURNALCTL} {shlex.quote(position)} {source}")
        if not result.ok:
            return f"journalctl: {result.complaint}"
        try:
            records = [json.loads(line) for line in result.stdout.split("\n") if line]
        except json.JSONDecodeError:
            return f"{name} logged more than can be read at once"
        for record in records:
            self._after_the_last = f"--after-cursor={record['__CURSOR']}"
            message = record.get("MESSAGE") or ""
            text = message if isinstance(message, str) else bytes(message).decode(errors="replace")
            if (at := round(self._clocks.date_of(record) - self._history.epoch, 6)) >= 0:
                line = JournalLine(at=at, node=self._node.name, unit=self._unit, text=text)
                self._history.add(line)
        self._exists = (
            self._exists or bool(records) or self._node.unit(name).show("LoadState") != "not-found"
        )
        return "" if self._exists else f"{self._node.name} has no unit {name}"
