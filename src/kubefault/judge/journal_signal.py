"""A condition about the journal, read from a history."""

import math
from bisect import insort

from kubefault.judge.conditions import Journal
from kubefault.judge.following import Follower, Question
from kubefault.judge.history import JournalLine, JournalLost, JournalRead, JournalSilent
from kubefault.judge.manners import Manner, Manners, State
from kubefault.judge.readings import Doubt, Signal, doubted, just_after, reading, watched
from kubefault.judge.values import is_found


class JournalFollower(Follower):
    def __init__(self, condition: Journal, question: Question) -> None:
        self._condition, self._question = condition, question
        self._news = question.history.follow("journal", condition.node, condition.unit)
        self._matches: list[JournalLine] = []
        self._losses: list[JournalLost] = []
        self._read_up_to = -math.inf
        self._error = self._silence = ""

    def signal(self, until: float) -> Signal:
        self._catch_up()
        condition, start = self._condition, self._question.start
        matches = [line for line in self._matches if line.at <= until]
        too_few = f"{len(matches)} lines of {condition.unit} match {condition.journal!r}"
        lacking = reading(start, False, too_few, self._manners("too few"))
        signal = self._as_far_as_read([lacking], until)
        if len(matches) < condition.at_least:
            return [reading(start, None, self._error)] if self._error else signal
        line = matches[condition.at_least - 1]
        logged = reading(
            line.at, True, f"{condition.unit} logged: {line.text}", self._manners("matching")
        )
        # Lines come in order, so this one vouches for the time before it, but for what was lost.
        earlier = self._but_for_losses([lacking], until)
        return [r for r in earlier if r.at < line.at] + watched(
            [logged], max(line.at, start), until
        )

    def _manners(self, state: State) -> Manners:
        return (Manner("journal", state, self._condition.unit, self._condition.journal),)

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

    def _catch_up(self) -> None:
        for entry in self._news():
            match entry:
                case JournalLine() if entry.at >= self._question.window.opened:
                    if is_found(self._condition.journal, entry.text):
                        insort(self._matches, entry, key=lambda line: line.at)
                case JournalRead():
                    self._read_up_to, self._error, self._silence = entry.at, entry.error, ""
                case JournalSilent():
                    self._silence = entry.why
                case JournalLost():
                    self._losses.append(entry)
