"""Whether a trap has been sprung, read from a history."""

import math

from kubefault.judge.conditions import Struck
from kubefault.judge.following import Follower, Question
from kubefault.judge.history import TrapSet, TrapSprung
from kubefault.judge.manners import Manner
from kubefault.judge.readings import Signal, reading, watched


class StruckFollower(Follower):
    """Of traps with one name, the latest counts."""

    def __init__(self, condition: Struck, question: Question) -> None:
        self._name, self._start = condition.struck, question.start
        self._news = question.history.follow("trap", self._name)
        self._latest = -1
        self._readings = [reading(-math.inf, None, f"no trap is called {self._name}")]

    def signal(self, until: float) -> Signal:
        for entry in self._news():
            assert isinstance(entry, TrapSet | TrapSprung)
            if entry.index < self._latest:
                continue
            self._latest = entry.index
            is_sprung = isinstance(entry, TrapSprung)
            evidence = f"{self._name} has {'struck' if is_sprung else 'not struck yet'}"
            manner = Manner("struck", "matching" if is_sprung else "too few", about=self._name)
            self._readings.append(reading(entry.at, is_sprung, evidence, (manner,)))
        return watched(self._readings, self._start, until)
