"""Which time a watch covers. A quiet API server and a frozen one send the same: nothing."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from kubefault.judge.history import Entry, ObjectSeen, WatchCurrent, WatchState
from kubefault.judge.readings import (
    Doubt,
    Reading,
    Signal,
    between,
    doubted,
    gap,
    just_after,
    watched,
)


@dataclass
class Outage:
    began: float
    why: str
    doubt: Doubt = Doubt.GAP
    ended: float = math.inf


class Coverage:
    def __init__(self) -> None:
        self.outages = [Outage(-math.inf, "the first listing is under way", Doubt.PENDING)]
        self._heard = [-math.inf]
        self._answers: list[WatchCurrent] = []

    def note(self, entry: Entry) -> None:
        if isinstance(entry, ObjectSeen | WatchState):
            self._heard.append(entry.at)
        if isinstance(entry, WatchCurrent):
            self._answers.append(entry)
        elif isinstance(entry, WatchState):
            if (last := self.outages[-1]).ended == math.inf:
                last.ended = entry.at
                last.doubt = Doubt.LATE if entry.state == "replayed" else last.doubt
            if entry.state == "lost":
                self.outages.append(Outage(just_after(entry.at), entry.detail))

    def over(self, readings: Sequence[Reading], start: float, until: float) -> Signal:
        """The signal of a watch's readings, each doubted as far as the watch has to be."""
        signal = watched(readings, start, until)
        last = signal[-1]
        for outage in self.outages:
            # A replay after the window cannot say how things stood when it closed.
            is_too_late = outage.doubt is Doubt.LATE and outage.ended > until
            doubt = Doubt.GAP if is_too_late else outage.doubt
            signal = doubted(signal, outage.began, outage.ended, until, doubt, outage.why)

        answered = bisect_left(self._answers, until, key=lambda answer: answer.as_of)
        if answered == len(self._answers):
            heard = self._heard[bisect_right(self._heard, until) - 1]
            heard = max([heard, *(answer.as_of for answer in self._answers[-1:])])
            return doubted(signal, just_after(heard), math.inf, until, Doubt.UNHEARD)
        # What the watch delivered while it was catching up may have happened on either side.
        for late in between(readings, until, self._answers[answered].at):
            if late.truth != last.truth:
                return [*signal, gap(until, f"{late.evidence}, from about when the window closed")]
        return signal
