"""A condition's truth over time, in three values, and how signals combine."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby
from operator import attrgetter

from kubefault.judge.manners import Manners

# True, false or unknown, and the evidence for that.
Truth = tuple[bool | None, str]
# The same, with the evidence as data too.
Account = tuple[bool | None, str, Manners]

_AT = attrgetter("at")


class Doubt(IntEnum):
    """From harmless to grave. From PENDING on, the truth is None."""

    NONE = 0
    UNCONFIRMED = 1  # the API says so, but may not have heard from the node since the fault
    UNHEARD = 2  # nothing has come from the source since, and it has not been asked why
    STALE = 3  # a conjunction has come true, but one part was sampled before it did
    LATE = 4  # learnt from a replayed watch: it was so, but not necessarily at this moment
    PENDING = 5  # the first sample is under way, or normal cleanup may still be
    GAP = 6  # the source was down, and nothing can make up for that
    UNREADABLE = 7


@dataclass(frozen=True, slots=True)
class Reading:
    at: float
    truth: bool | None
    evidence: str
    doubt: Doubt = Doubt.NONE
    # When the oldest sample behind it was taken. What is watched is always current.
    sampled_at: float = math.inf
    manners: Manners = ()
    is_contradicted: bool = False  # by the node, which is more than to be unconfirmed
    is_news: bool = False  # the API came to say so after the fault, and the node has not denied it

    def doubted(self, doubt: Doubt, why: str = "") -> "Reading":
        if doubt >= Doubt.PENDING:
            return Reading(self.at, None, why, doubt)
        return replace(self, doubt=max(doubt, self.doubt))


# Never empty. Each reading stands until the next.
Signal = list[Reading]


def reading(at: float, truth: bool | None, evidence: str, manners: Manners = ()) -> Reading:
    doubt = Doubt.UNREADABLE if truth is None else Doubt.NONE
    return Reading(at, truth, evidence, doubt, manners=manners)


def gap(at: float, why: str) -> Reading:
    return Reading(at, None, why, Doubt.GAP)


def just_after(moment: float) -> float:
    return math.nextafter(moment, math.inf)


def between(readings: Sequence[Reading], after: float, until: float) -> Sequence[Reading]:
    return readings[bisect_right(readings, after, key=_AT) : bisect_right(readings, until, key=_AT)]


def watched(readings: Sequence[Reading], start: float, until: float) -> Signal:
    """For what is told of every change: the state before `start` still stands at `start`."""
    standing = readings[bisect_right(readings, start, key=_AT) - 1]
    signal = [replace(standing, at=start)]
    # Of many readings that agree, the first says when, and the last has the latest evidence.
    for _, agreeing in groupby(between(readings, start, until), key=attrgetter("truth", "doubt")):
        first, *others = agreeing
        signal += [first, *others[-1:]]
    return signal


def sampled(readings: Iterable[Reading], start: float, until: float) -> Signal:
    """For what is looked at now and then: a sample from before `start` says nothing after it."""
    first = Reading(start, None, "nothing has been read yet", Doubt.PENDING)
    inside = (r for r in readings if start <= r.at <= until)
    return [first, *(Reading(r.at, r.truth, r.evidence, r.doubt, r.at, r.manners) for r in inside)]


def during(
    signal: Signal, began: float, ended: float, until: float, change: Callable[[Reading], Reading]
) -> Signal:
    """With `change` made to what stands from `began` up to, but not at, `ended`."""
    if began >= ended or began > until or ended <= signal[0].at:
        return signal
    for cut in (began, ended):
        index = bisect_right(signal, cut, key=_AT)
        if index and cut <= until and signal[index - 1].at < cut:
            signal = [*signal[:index], replace(signal[index - 1], at=cut), *signal[index:]]
    first, last = (bisect_left(signal, cut, key=_AT) for cut in (began, ended))
    return [*signal[:first], *map(change, signal[first:last]), *signal[last:]]


def doubted(
    signal: Signal, began: float, ended: float, until: float, doubt: Doubt, why: str = ""
) -> Signal:
    return during(signal, began, ended, until, lambda r: r.doubted(doubt, why))


def negated(signal: Signal) -> Signal:
    return [r if r.truth is None else replace(r, truth=not r.truth) for r in signal]


def all_of(signals: Sequence[Signal]) -> Signal:
    current = [signal[0] for signal in signals]
    merged = [_conjunction(current[0].at, current)]
    true_since = current[0].at
    changes = [(r, part) for part, signal in enumerate(signals) for r in signal[1:]]
    changes.sort(key=lambda change: change[0].at)
    # Parts that read the same entry change together; in between is a state that never was.
    for at, together in groupby(changes, key=lambda change: change[0].at):
        for change, part in together:
            current[part] = change
        whole = _conjunction(at, current)
        if not merged[-1].truth:
            true_since = at
        if whole.truth and whole.sampled_at < true_since:
            whole = whole.doubted(Doubt.STALE)
        merged.append(whole)
    return merged


def any_of(signals: Sequence[Signal]) -> Signal:
    return negated(all_of([negated(signal) for signal in signals]))


def _conjunction(at: float, parts: Sequence[Reading]) -> Reading:
    if false := [r for r in parts if r.truth is False]:
        return replace(min(false, key=lambda r: r.doubt), at=at)
    worst = max(parts, key=lambda r: r.doubt)
    if worst.truth is None:
        return replace(worst, at=at)
    evidence = "; ".join(r.evidence for r in parts)
    manners = tuple(manner for r in parts for manner in r.manners)
    sampled_at, is_contradicted = (
        min(r.sampled_at for r in parts),
        any(r.is_contradicted for r in parts),
    )
    is_news = all(r.is_news for r in parts if r.doubt)
    return Reading(at, True, evidence, worst.doubt, sampled_at, manners, is_contradicted, is_news)
