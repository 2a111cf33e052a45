"""Conditions that count lines, read from a history: those of the journal, and a unit's starts."""

import math
from abc import abstractmethod
from bisect import insort
from collections.abc import Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from kubefault.judge.conditions import Journal, Restarts
from kubefault.judge.following import Follower, Question
from kubefault.judge.history import (
    Entry,
    JournalLine,
    JournalLost,
    JournalRead,
    JournalSilent,
    LogsLost,
)
from kubefault.judge.manners import Manner, Manners, State
from kubefault.judge.readings import (
    Doubt,
    Signal,
    all_of,
    doubted,
    just_after,
    negated,
    reading,
    watched,
)
from kubefault.judge.values import is_found

Line = TypeVar("Line", bound=Entry)


class LinesFollower(Follower, Generic[Line]):
    """Whether there have been `at_least` so many. `_catch_up` keeps the attributes current."""

    def __init__(self, question: Question, at_least: int) -> None:
        self._question, self._at_least = question, at_least
        self._matches: list[Line] = []
        self._losses: Sequence[JournalLost | LogsLost] = []
        self._read_up_to = -math.inf
        self._error = self._silence = ""

    def signal(self, until: float) -> Signal:
        self._catch_up()
        start = self._question.start
        matches = [line for line in self._matches if line.at <= until]
        lacking = reading(start, False, self._lacking(len(matches)), self._manners("too few"))
        signal = self._as_far_as_read([lacking], until)
        if len(matches) < self._at_least:
            return [reading(start, None, self._error)] if self._error else signal
        line = matches[self._at_least - 1]
        logged = reading(line.at, True, self._having(line, len(matches)), self._manners("matching"))
        # Lines come in order, so this one vouches for the time before it, but for what was lost.
        earlier = self._but_for_losses([lacking], until)
        return [r for r in earlier if r.at < line.at] + watched(
            [logged], max(line.at, start), until
        )

    @abstractmethod
    def _catch_up(self) -> None: ...

    @abstractmethod
    def _lacking(self, count: int) -> str: ...

    @abstractmethod
    def _having(self, line: Line, count: int) -> str: ...

    @abstractmethod
    def _manners(self, state: State) -> Manners: ...

    def _as_far_as_read(self, signal: Signal, until: float) -> Signal:
        doubt = Doubt.GAP if self._silence else Doubt.UNHEARD
        unread = just_after(self._read_up_to)
        signal = doubted(signal, unread, math.inf, until, doubt, self._silence)
        return self._but_for_losses(signal, until)

    def _but_for_losses(self, signal: Signal, until: float) -> Signal:
        """A line that was lost would count for the rest of the window."""
        for lost in self._losses:
            if lost.until > self._question.window.opened:
                ended = lost.until if self._question.allow_gaps else math.inf
                signal = doubted(signal, just_after(lost.at), ended, until, Doubt.GAP, lost.why)
        return signal


class _UnitFollower(LinesFollower[JournalLine]):
    def __init__(self, node: str, unit: str, question: Question, at_least: int) -> None:
        super().__init__(question, at_least)
        self._unit, self._news = unit, question.history.follow("journal", node, unit)

    @abstractmethod
    def _counts(self, line: JournalLine) -> bool: ...

    def _catch_up(self) -> None:
        for entry in self._news():
            match entry:
                case JournalLine() if self._counts(entry):
                    insort(self._matches, entry, key=lambda line: line.at)
                case JournalRead():
                    self._read_up_to, self._error, self._silence = entry.at, entry.error, ""
                case JournalSilent():
                    self._silence = entry.why
                case JournalLost():
                    self._losses = [*self._losses, entry]


class JournalFollower(_UnitFollower):
    def __init__(self, condition: Journal, question: Question) -> None:
        super().__init__(condition.node, condition.unit, question, condition.at_least)
        self._pattern = condition.journal

    def _counts(self, line: JournalLine) -> bool:
        return line.at >= self._question.window.opened and is_found(self._pattern, line.text)

    def _lacking(self, count: int) -> str:
        return f"{count} lines of {self._unit} match {self._pattern!r}"

    def _having(self, line: JournalLine, count: int) -> str:
        return f"{self._unit} logged: {line.text}"

    def _manners(self, state: State) -> Manners:
        return (Manner("journal", state, self._unit, self._pattern),)


class _StartsFollower(_UnitFollower):
    def __init__(self, condition: Restarts, question: Question, at_least: int) -> None:
        super().__init__(condition.node, condition.unit, question, at_least)
        self._runs = {""}
        self._is_the_limit = at_least > condition.bounds.at_least

    def _counts(self, line: JournalLine) -> bool:
        """systemd may log both "Starting" and "Started" for one run."""
        is_new = line.start not in self._runs
        self._runs.add(line.start)
        return is_new and line.at >= self._question.window.opened

    def _lacking(self, count: int) -> str:
        return f"{self._unit} was started {count} time{'s' * (count != 1)} in the window"

    def _having(self, line: JournalLine, count: int) -> str:
        return self._lacking(count)

    def _manners(self, state: State) -> Manners:
        if self._is_the_limit:
            state = "too many" if state == "matching" else "matching"
        return (Manner("restarts", state, self._unit),)


class RestartsFollower(Follower):
    """Enough starts for the lower bound, and not one more than the upper."""

    def __init__(self, condition: Restarts, question: Question) -> None:
        least, most = condition.bounds.at_least, condition.bounds.at_most
        self._enough = [_StartsFollower(condition, question, least)] if least else []
        self._too_many = [] if most is None else [_StartsFollower(condition, question, most + 1)]

    def signal(self, until: float) -> Signal:
        parts = [each.signal(until) for each in self._enough]
        parts += [negated(each.signal(until)) for each in self._too_many]
        # Where both parts hold, both say the same.
        return [
            replace(r, evidence=r.evidence.partition("; ")[0]) if r.truth else r
            for r in all_of(parts)
        ]
