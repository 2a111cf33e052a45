"""A trial's logs and events on the clock of its timeline, packed for logs.js."""

import base64
import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from kubefault.judge.history import (
    Began,
    Checked,
    FaultBegan,
    FaultReport,
    History,
    TrapSprung,
    Trouble,
)
from kubefault.report.events import events_of
from kubefault.report.journal import split_stamp
from kubefault.report.page.lanes.shapes import length_of
from kubefault.report.steps import steps_of

_CONTAINER = re.compile(r"==> .*/([^/]+)_[^/_]+/([^/]+)/(\d+)\.log[^/]* <==")
_CONTAINER_LINE = re.compile(r"(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (std\w+) [FP] ?(.*)")
# Beyond these, a date shows that the node's clock was changed.
_MOST_DISORDER = 15
_LONGEST_GATHERING = 120

Stamped = tuple[float | None, str]


class LogLine(NamedTuple):
    """One that is not `is_dated` has the time of its neighbour, which keeps it in its place."""

    at: float
    is_dated: bool
    text: str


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
    lines = text.rstrip("\n").split("\n")
    epoch = next((began.epoch for began in history.of(Began)), None)
    if epoch is not None and name.endswith("/journal.log"):
        parts: Iterable[list[Stamped]] = [[split_stamp(line, epoch) for line in lines]]
    elif epoch is not None and name.endswith("/containers.log"):
        parts = _containers(lines, epoch)
    else:
        return Log(name, [LogLine(0, False, line) for line in lines], has_clock=False)
    latest = length_of(history) + _LONGEST_GATHERING
    log = _in_order(name, (line for part in parts for line in _placed(part, latest)))
    if undated := sum(not line.is_dated for line in log.lines):
        note = f"{undated} lines of {name} have a ? for a time, since the node's clock was changed."
        return replace(log, note=note)
    return log


def _containers(lines: list[str], epoch: float) -> Iterator[list[Stamped]]:
    """The lines of each file, which say whose they are, since they will be mixed with others."""
    whose = ""
    part: list[Stamped] = []
    for line in filter(None, lines):
        if heading := _CONTAINER.fullmatch(line):
            yield part
            pod = heading[1].removeprefix("default_").replace("_", "/")
            whose, part = f"{pod}/{heading[2]}#{heading[3]} ", []
        elif found := _CONTAINER_LINE.fullmatch(line):
            at = datetime.fromisoformat(found[1]).timestamp() - epoch
            part.append((at, f"{whose}{found[2]}: {found[3]}"))
        else:
            part.append((None, whose + line))
    yield part


def _placed(lines: list[Stamped], latest: float) -> Iterator[LogLine]:
    """`lines` are in the order in which they were written, whatever their dates say."""
    last = next((at for at, _ in lines if at is not None and at <= latest), 0)
    is_dated = True
    for at, text in lines:
        if at is not None and (is_dated := last - _MOST_DISORDER <= at <= latest):
            last = at
        yield LogLine(last, is_dated, text)


def _its_end(log: Log, most_characters: int) -> Log:
    sizes = accumulate(len(line.text) + 1 for line in reversed(log.lines))
    cut = sum(size > most_characters for size in sizes)
    if not cut:
        return log
    since = f", up to {log.lines[cut - 1].at:.1f} s," * log.has_clock
    note = f"The first {cut} lines of {log.name}{since} are only in the run folder."
    return replace(log, lines=log.lines[cut:], note=f"{note} {log.note}".strip())
