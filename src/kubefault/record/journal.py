"""Copying a unit's journal into the history. Lines carry their time, so it is read on demand."""

import json
import shlex
from typing import Any

from kubefault.judge.history import History, JournalLine, JournalRead
from kubefault.node.node import Node
from kubefault.record.clocks import Clocks

_JOURNALCTL = "journalctl -q --all -o json --output-fields=MESSAGE"
# AppArmor's denials reach the journal through the audit socket, where that is on.
_KERNEL = "_TRANSPORT=kernel + _TRANSPORT=audit"
_PAGE_BYTES = 4 * 2**20
_MOST_PAGES = 8
_BROKEN_PIPE = 141


class JournalReader:
    def __init__(self, node: Node, unit: str, history: History, clocks: Clocks) -> None:
        self._node, self._unit, self._history = node, unit, history
        self._clocks = clocks
        self._after_the_last = ""
        self._exists = unit == "kernel"
        self._pages_left: float = _MOST_PAGES

    def read(self) -> None:
        at = self._history.now()
        self._history.add(
            JournalRead(at=at, node=self._node.name, unit=self._unit, error=self._copy())
        )

    def _copy(self) -> str:
        name = self._node.layout.unit(self._unit)
        self._clocks.look_at(self._node)
        while self._pages_left > 0:
            result = self._node.run(self._next_page_of(name))
            if not result.ok:
                return f"journalctl: {result.complaint}"
            # What follows the last newline was cut short, and comes again on the next page.
            for line in result.stdout.split("\n")[:-1]:
                self._keep(json.loads(line))
            pages = len(result.stdout.encode()) / _PAGE_BYTES
            self._pages_left -= pages
            if pages < 1:
                self._exists = (
                    self._exists or self._node.unit(name).show("LoadState") != "not-found"
                )
                return "" if self._exists else f"{self._node.name} has no unit {name}"
        return f"{name} logged more than the {_MOST_PAGES * _PAGE_BYTES >> 20} MB that are read"

    def _next_page_of(self, name: str) -> str:
        source = _KERNEL if self._unit == "kernel" else shlex.quote(f"--unit={name}")
        position = self._after_the_last or f"--since=@{self._clocks.earliest:.3f}"
        return (
            f"{_JOURNALCTL} {shlex.quote(position)} {source} | head -c {_PAGE_BYTES}\n"
            f"exit $((PIPESTATUS[0] == {_BROKEN_PIPE} ? 0 : PIPESTATUS[0]))"
        )

    def _keep(self, record: dict[str, Any]) -> None:
        self._exists = True
        self._after_the_last = f"--after-cursor={record['__CURSOR']}"
        message = record.get("MESSAGE") or ""
        text = message if isinstance(message, str) else bytes(message).decode(errors="replace")
        if (at := round(self._clocks.date_of(record) - self._history.epoch, 6)) >= 0:
            self._history.add(JournalLine(at=at, node=self._node.name, unit=self._unit, text=text))
