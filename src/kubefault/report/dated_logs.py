"""A node's journal and its containers' logs, line by line on the clock of a trial."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from kubefault.judge.history import Began, History
from kubefault.report.journal import split_stamp
from kubefault.report.node_clock import Period, periods_of

_CONTAINER = re.compile(r"==> .*/([^/]+)_[^/_]+/([^/]+)/(\d+)\.log[^/]* <==")
_CONTAINER_LINE = re.compile(r"(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (std\w+) [FP] ?(.*)")
# Beyond this, a date shows that the node's clock was changed.
_MOST_DISORDER = 15

# When a line was written, as read by each period of the clock (nothing if it has no stamp).
Stamped = tuple[list[float], str]


class LogLine(NamedTuple):
    """One that is not `is_dated` has the time of its neighbour, which keeps it in its place."""

    at: float
    is_dated: bool
    text: str


def dated_lines(name: str, text: str, history: History) -> list[LogLine] | None:
    """In order of time. None for a file that has no times."""
    lines = text.rstrip("\n").split("\n")
    epoch = next((began.epoch for began in history.of(Began)), None)
    node, _, file = name.partition("/")
    if epoch is None or file not in ("journal.log", "containers.log"):
        return None
    periods = periods_of(node, history)
    zeros = [epoch + period.ahead for period in periods]
    parts = [_journal(lines, zeros)] if file == "journal.log" else _containers(lines, zeros)
    placed = (line for part in parts for line in _placed(part, periods))
    return sorted(placed, key=lambda line: line.at)


def _journal(lines: list[str], zeros: Sequence[float]) -> list[Stamped]:
    read = ([split_stamp(line, zero) for zero in zeros] for line in lines)
    return [([at for at, _ in each if at is not None], each[0][1]) for each in read]


def _containers(lines: list[str], zeros: Sequence[float]) -> Iterator[list[Stamped]]:
    """The lines of each file, which say whose they are, since they will be mixed with others."""
    whose = ""
    part: list[Stamped] = []
    for line in filter(None, lines):
        if heading := _CONTAINER.fullmatch(line):
            yield part
            pod = heading[1].removeprefix("default_").replace("_", "/")
            whose, part = f"{pod}/{heading[2]}#{heading[3]} ", []
        elif found := _CONTAINER_LINE.fullmatch(line):
            date = datetime.fromisoformat(found[1]).timestamp()
            part.append(([date - zero for zero in zeros], f"{whose}{found[2]}: {found[3]}"))
        else:
            part.append(([], whose + line))
    yield part


def _placed(lines: list[Stamped], periods: Sequence[Period]) -> Iterator[LogLine]:
    """`lines` are in the order in which they were written, whatever their dates say."""
    times = _times_of([readings for readings, _ in lines if readings], periods)
    last, is_dated = next((at for at in times if at is not None), 0), True
    remaining = iter(times)
    for readings, text in lines:
        if readings:
            at = next(remaining)
            last, is_dated = (last, False) if at is None else (at, True)
        yield LogLine(last, is_dated, text)


def _times_of(stamps: Sequence[list[float]], periods: Sequence[Period]) -> list[float | None]:
    """None for a stamp that no step of the clock on record accounts for."""
    # A stamp of a clock that was set back looks like one from before the trial. It is taken for
    # that if the log goes on to a line that the trial had before the clock was touched.
    untouched = next((n for n, (at, *_) in enumerate(stamps) if 0 <= at <= periods[0].until), 0)
    times: list[float | None] = []
    last, current = -math.inf, 0
    for number, readings in enumerate(stamps):
        fitting = [
            (at, index)
            for index, at in enumerate(readings)
            if index >= current and periods[index].has(at) and at >= last - _MOST_DISORDER
        ]
        if number >= untouched:
            fitting.sort(key=lambda fit: fit[0] < 0)
        if fitting:
            last, current = fitting[0]
        times.append(last if fitting else None)
    return times
