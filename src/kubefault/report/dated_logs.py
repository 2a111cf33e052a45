"""A node's journal and its containers' logs, line by line on the clock of a trial."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from kubefault.judge.history import Began, Entry, History
from kubefault.report.journal import split_stamp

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


def dated_lines(name: str, text: str, history: History) -> list[LogLine] | None:
    """In order of time. None for a file that has no times."""
    lines = text.rstrip("\n").split("\n")
    epoch = next((began.epoch for began in history.of(Began)), None)
    if epoch is not None and name.endswith("/journal.log"):
        parts: Iterable[list[Stamped]] = [[split_stamp(line, epoch) for line in lines]]
    elif epoch is not None and name.endswith("/containers.log"):
        parts = _containers(lines, epoch)
    else:
        return None
    latest = history.of(Entry)[-1].at + _LONGEST_GATHERING
    placed = (line for part in parts for line in _placed(part, latest))
    return sorted(placed, key=lambda line: line.at)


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
