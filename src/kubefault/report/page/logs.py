"""A trial's logs and events on the clock of its timeline, packed for logs.js."""

import base64
import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from kubefault.judge.history import (
    Checked,
    FaultBegan,
    FaultReport,
    History,
    TrapSprung,
    Trouble,
)
from kubefault.report.dated_logs import LogLine, dated_lines
from kubefault.report.events import events_of
from kubefault.report.steps import steps_of


@dataclass(frozen=True)
class Log:
    name: str
    lines: list[LogLine]
    has_clock: bool = True
    note: str = ""

    def packed(self) -> str:
        rows = [(round(at, 3), int(is_dated), text) for at, is_dated, text in self.lines]
        return base64.b64encode(gzip.compress(json.dumps(rows).encode(), 6, mtime=0)).decode()


def logs_of(history: History, files: Iterable[tuple[str, str]], most_characters: int) -> list[Log]:
    logs = [_in_order("steps", _step_lines(history)), _in_order("events", _event_lines(history))]
    logs += [_node_log(name, text, history) for name, text in files if text]
    return [_its_end(log, most_characters) for log in logs if log.lines]


def _in_order(name: str, lines: Iterable[LogLine]) -> Log:
    return Log(name, sorted(lines, key=lambda line: line.at))


def _step_lines(history: History) -> Iterator[LogLine]:
    faults = {fault.index: fault.name for fault in history.of(FaultBegan)}
    said = [(ran.began, ran.title) for ran in steps_of(history)]
    said += [(r.at, f"{faults[r.index]}: {r.state}: {r.detail}") for r in history.of(FaultReport)]
    said += [(sprung.hit, sprung.detail) for sprung in history.of(TrapSprung)]
    said += [(c.at, f"{c.name}: {c.verdict}: {c.evidence}") for c in history.of(Checked)]
    said += [(trouble.at, trouble.message) for trouble in history.of(Trouble)]
    return (LogLine(at, True, text.removesuffix(": ")) for at, text in said)


def _event_lines(history: History) -> Iterator[LogLine]:
    for event in events_of(history):
        kind = "Warning" if event.is_warning else "Normal"
        yield LogLine(event.at, True, f"{kind} {event.reason} {event.about}: {event.message}")


def _node_log(name: str, text: str, history: History) -> Log:
    if (lines := dated_lines(name, text, history)) is None:
        plain = [LogLine(0, False, line) for line in text.rstrip("\n").split("\n")]
        return Log(name, plain, has_clock=False)
    log = Log(name, lines)
    if undated := sum(not line.is_dated for line in log.lines):
        note = f"{undated} lines of {name} have a ? for a time, since the node's clock was changed."
        return replace(log, note=note)
    return log


def _its_end(log: Log, most_characters: int) -> Log:
    sizes = accumulate(len(line.text) + 1 for line in reversed(log.lines))
    cut = sum(size > most_characters for size in sizes)
    if not cut:
        return log
    since = f", up to {log.lines[cut - 1].at:.1f} s," * log.has_clock
    note = f"The first {cut} lines of {log.name}{since} are only in the run folder."
    return replace(log, lines=log.lines[cut:], note=f"{note} {log.note}".strip())
