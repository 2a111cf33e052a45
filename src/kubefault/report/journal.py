"""The journals that were gathered from the nodes, on a trial's clock."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from kubefault.judge.history import Began
from kubefault.report.stored import StoredTrial

_LINE = re.compile(r"(\w{3} \d\d \d\d:\d\d:\d\d)(\.\d{6}) (.*)")


@dataclass(frozen=True)
class Line:
    at: float
    node: str
    text: str


def journal_lines(trial: StoredTrial) -> list[Line]:
    return sorted(_lines(trial), key=lambda line: line.at)


def split_stamp(line: str, epoch: float) -> tuple[float | None, str]:
    """Its seconds since `epoch`, and the rest. A message's later lines have no stamp."""
    if not (found := _LINE.match(line)):
        return None, line
    return _second_of(found[1], epoch) + float(found[2]), found[3]


@lru_cache(maxsize=256)
def _second_of(stamp: str, epoch: float) -> float:
    start = datetime.fromtimestamp(epoch, UTC)
    # A stamp has no year, and a trial may run into the next one.
    year = start.year + (start.month == 12 and stamp.startswith("Jan"))
    try:
        return datetime.strptime(f"{year} {stamp} Z", "%Y %b %d %H:%M:%S %z").timestamp() - epoch
    except ValueError:  # 29 February, by a clock that was set to another year
        return math.inf


def _lines(trial: StoredTrial) -> Iterator[Line]:
    for began in trial.history.of(Began):
        for name, text in trial.logs():
            if name.endswith("/journal.log"):
                for line in text.split("\n"):
                    at, message = split_stamp(line, began.epoch)
                    if at is not None:
                        yield Line(at, name.split("/")[0], message)
