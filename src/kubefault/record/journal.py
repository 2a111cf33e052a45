"""One node's journal in the history: the lines of the units that conditions name."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from kubefault.judge.history import History, JournalLine, JournalLost, JournalRead, JournalSilent
from kubefault.node.node import Node
from kubefault.record.clocks import Clocks
from kubefault.record.journal_stream import JournalStream, Line, Loss

_MOST_BYTES_A_UNIT = 32 * 2**20


class Journal:
    """Lines of other units are kept aside, because a Python test may yet ask for them."""

    def __init__(self, node: Node, history: History, clocks: Clocks) -> None:
        self._node, self._history = node, history
        self._lines: dict[str, list[Line]] = defaultdict(list)
        self._bytes: Counter[str] = Counter()
        self._losses: list[Loss] = []
        # By the word that conditions use, each unit's full name.
        self._followed: dict[str, str] = {}
        self._read: dict[str, float] = {}
        self._keeping = threading.Lock()
        self._stream = JournalStream(node, clocks, history.epoch, self._keep, self._lose)

    def follow(self, unit: str) -> None:
        with self._keeping:
            if unit not in self._followed:
                name = unit if unit == "kernel" else self._node.layout.unit(unit)
                self._followed[unit] = name
                self._record(unit, self._lines[name], self._losses)

    def catch_up(self, unit: str, moment: float) -> None:
        """Puts on record that the history has the unit's lines up to then, or why it has not."""
        if self._read.get(unit, -1) >= moment:
            return
        name, node, at = self._followed[unit], self._node.name, self._history.now()
        if why := self._stream.flush(lambda: self._is_over_the_limit(name)):
            self._history.add(JournalSilent(at=at, node=node, unit=unit, why=why))
        else:
            self._read[unit] = at
            self._history.add(JournalRead(at=at, node=node, unit=unit, error=self._flaw_of(name)))

    @contextmanager
    def across_a_reboot(self) -> Iterator[None]:
        with self._stream.not_reconnecting():
            yield

    def stop(self) -> None:
        self._stream.stop()

    def _is_over_the_limit(self, name: str) -> bool:
        return self._bytes[name] > _MOST_BYTES_A_UNIT

    def _flaw_of(self, name: str) -> str:
        if self._is_over_the_limit(name):
            return f"{name} logged more than the {_MOST_BYTES_A_UNIT >> 20} MB that are read"
        if name == "kernel" or self._lines[name]:
            return ""
        unit = self._node.unit(name)
        if unit.show("LoadState") == "not-found":
            return f"{self._node.name} has no unit {name}"
        real_name = unit.show("Id")
        return "" if real_name == name else f"{name} is an alias; its lines are under {real_name}"

    def _keep(self, line: Line) -> None:
        with self._keeping:
            self._bytes.update(dict.fromkeys(line.units, line.size))
            kept = [name for name in line.units if not self._is_over_the_limit(name)]
            for name in kept:
                self._lines[name].append(line)
            for unit, name in self._followed.items():
                if name in kept:
                    self._record(unit, [line], [])

    def _lose(self, loss: Loss) -> None:
        with self._keeping:
            self._losses.append(loss)
            for unit in self._followed:
                self._record(unit, [], [loss])

    def _record(self, unit: str, lines: list[Line], losses: list[Loss]) -> None:
        node, name = self._node.name, self._followed[unit]

        def entry(line: Line) -> JournalLine:
            start = line.start[1] if line.start[0] == name else ""
            return JournalLine(at=line.at, node=node, unit=unit, text=line.text, start=start)

        self._history.add(
            *map(entry, lines),
            *(
                JournalLost(at=loss.began, node=node, unit=unit, until=loss.ended, why=loss.why)
                for loss in losses
            ),
        )
