"""A node's `journal.log` as a source for `journal` conditions, as far as it can be trusted.

It has the lines of every unit, but names each line's program and not its unit. So a line counts if
the unit's own program wrote it, and there is said to be none only if no line at all matches.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from kubefault.judge.history import Began, Entry, JournalLine, JournalRead, StepBegan
from kubefault.judge.values import is_found
from kubefault.node.layout import Layout
from kubefault.report.journal import split_stamp
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTrial
from kubefault.scenario.steps import FaultStep

_MESSAGE = re.compile(r"([^\s\[]+?)(?:\[\d+\])?: ?(.*)", re.DOTALL)
_UNPRINTABLE = re.compile(r"\[[\d.]+\w+ blob data\]")
# Beyond these, a stamp shows that the node's clock was moved.
_DISORDER_SECONDS = 15
_GATHERING_SECONDS = 300


@dataclass(frozen=True)
class _Line:
    at: float
    program: str
    text: str


class GatheredJournal:
    def __init__(self, trial: StoredTrial, layout: Layout) -> None:
        self._trial, self._layout = trial, layout
        self._lines_of = cache(self._read)

    def entries(
        self, node: str, unit: str, patterns: Sequence[str], opened: float, until: float
    ) -> list[Entry]:
        """Good for these patterns in this window. There are none if the file cannot tell."""
        name = unit if unit == "kernel" else self._layout.unit(unit)
        program = name.removesuffix(".service").removeprefix("snap.")
        lines = self._lines_of(node)
        # Or else a misspelt unit would pass for a quiet one.
        if not any(line.program == program for line in lines) and not (lines and unit == "kernel"):
            return []
        inside = [line for line in lines if opened <= line.at <= until]
        doubts = (_doubt(line, program, unit, patterns) for line in inside)
        own = [line for line in inside if line.program == program]
        return [
            *(JournalLine(at=line.at, node=node, unit=unit, text=line.text) for line in own),
            JournalRead(at=until, node=node, unit=unit, error=next(filter(None, doubts), "")),
        ]

    def _read(self, node: str) -> list[_Line]:
        """Nothing, unless the file is whole and on the trial's clock."""
        history, folder = self._trial.history, self._trial.folder / node
        try:
            text = (folder / "journal.log").read_text("utf-8", "replace")
            # Gathered next, so the node was still answering.
            is_whole = "PID" in (folder / "processes.txt").read_text("utf-8", "replace")
        except OSError:
            return []
        [began, *_] = history.of(Began)
        faults = [ran.step.fault for ran in steps_of(history) if isinstance(ran.step, FaultStep)]
        is_resumed = any(step.at < began.at for step in history.of(StepBegan))
        if not is_whole or is_resumed or any(f.reboots or f.moves_clock for f in faults):
            return []
        # Whatever has neither a stamp nor an indent is a complaint, or the note that it was cut.
        if any(line[:1].strip() and split_stamp(line, 0)[0] is None for line in text.split("\n")):
            return []
        lines = list(_messages(text, began.epoch))
        stamps = [0, *(line.at for line in lines), history.of(Entry)[-1].at + _GATHERING_SECONDS]
        is_in_order = all(later > at - _DISORDER_SECONDS for at, later in pairwise(stamps))
        return lines if is_in_order and "kernel: Linux version" not in text else []


def _messages(text: str, epoch: float) -> Iterator[_Line]:
    for entry in re.split(r"\n(?=\S)", text.rstrip("\n")):
        first, *others = entry.split("\n")
        at, rest = split_stamp(first, epoch)
        if at is not None:
            found = _MESSAGE.fullmatch(message := "\n".join([rest, *map(str.lstrip, others)]))
            yield _Line(at, found[1], found[2]) if found else _Line(at, "", message)


def _doubt(line: _Line, program: str, unit: str, patterns: Sequence[str]) -> str:
    if _UNPRINTABLE.fullmatch(line.text):
        return f"journal.log leaves out the text of a line by {line.program}"
    for pattern in patterns:
        if is_found(pattern, line.text):
            if line.program != program:
                whose = f"journal.log does not say whether this line by {line.program} is {unit}'s"
                return f"{whose}: {line.text}"
        elif is_found(pattern, line.text.replace(" " * 8, "\t")):
            return f"journal.log shows a tab as spaces, so this line may match: {line.text}"
    return ""
