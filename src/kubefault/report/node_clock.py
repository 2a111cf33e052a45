"""How far a node's clock was from the trial's, and when, as the history's faults tell it."""

import math
from typing import NamedTuple

from kubefault.faults.kernel import StepClock
from kubefault.judge.history import Entry, FaultBegan, FaultReport, History

_LONGEST_GATHERING = 120
# The history says when an undo was over, and not when it began.
_LONGEST_UNDO = 15
# A node's clock is set from the host's, over SSH.
_SLACK = 2


class Period(NamedTuple):
    """At most from `since` to `until`, the clock was `ahead` by so many seconds."""

    since: float
    until: float
    ahead: float

    def has(self, at: float) -> bool:
        return self.since - _SLACK <= at <= self.until + _SLACK


def periods_of(node: str, history: History) -> list[Period]:
    """In order. Neighbours overlap, since the very moment of a step is not on record."""
    steps = {
        f.index: f for f in history.of(FaultBegan) if (f.name, f.node) == (StepClock.name, node)
    }
    periods, since, ahead = [], -math.inf, 0.0
    before: dict[int, float] = {}
    for report in history.of(FaultReport):
        if (fault := steps.get(report.index)) and report.state in ("landed", "undone"):
            periods.append(Period(since, report.at, ahead))
            if report.state == "landed":
                before[fault.index] = ahead
                since, ahead = fault.at, ahead + float(fault.environment["BY"])
            else:
                since, ahead = report.at - _LONGEST_UNDO, before.get(fault.index, ahead)
    return [*periods, Period(since, history.of(Entry)[-1].at + _LONGEST_GATHERING, ahead)]
