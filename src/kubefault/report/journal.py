"""The journals that were gathered from the nodes, on a trial's clock."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from kubefault.judge.history import Began
from kubefault.report.stored import StoredTrial

_LINE = re.compile(r"^(\w{3} \d\d \d\d:\d\d:\d\d\.\d{6}) (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Line:
    at: float
    node: str
    text: str


def journal_lines(trial: StoredTrial) -> list[Line]:
    return sorted(_lines(trial), key=lambda line: line.at)


def _lines(trial: StoredTrial) -> Iterator[Line]:
    for began in trial.history.of(Began):
        start = datetime.fromtimestamp(began.epoch, UTC)
        for name, text in trial.logs():
            if name.endswith("/journal.log"):
                for stamp, message in _LINE.findall(text):
                    # A stamp has no year, and a trial may run into the next one.
                    year = start.year + (start.month == 12 and stamp.startswith("Jan"))
                    moment = datetime.strptime(f"{year} {stamp} Z", "%Y %b %d %H:%M:%S.%f %z")
                    yield Line((moment - start).total_seconds(), name.split("/")[0], message)
