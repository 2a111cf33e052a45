"""A condition's truth over time, in three values, and what a check makes of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import dropwhile, groupby

from kubefault.judge.history import CheckVerdict


class Doubt(IntEnum):
    """From harmless to grave. From PENDING on, the truth is None."""

    NONE = 0
    STALE = 1  # a conjunction has come true, but one part was sampled before it did
    LATE = 2  # learnt from a replayed watch: it was so, but not necessarily at this moment
    PENDING = 3  # the first sample is under way, or normal cleanup may still be
    GAP = 4  # a watch was down and could not be replayed
    UNREADABLE = 5


@dataclass(frozen=True)
class Reading:
    at: float
    truth: bool | None
    evidence: str
    doubt: Doubt = Doubt.NONE
    # When the oldest sample behind it was taken. What is watched is always current.
    sampled_at: float = math.inf

    @property
    def surely_true(self) -> bool:
        return self.truth is True and not self.doubt

    @property
    def is_pending(self) -> bool:
        return self.doubt in (Doubt.STALE, Doubt.PENDING)


# Never empty. Each reading stands until the next.
Signal = list[Reading]


@dataclass(frozen=True)
class Finding:
    verdict: CheckVerdict
    evidence: str
    pending: bool = False


def reading(at: float, truth: bool | None, evidence: str) -> Reading:
    return Reading(at, truth, evidence, Doubt.UNREADABLE if truth is None else Doubt.NONE)


def watched(readings: Sequence[Reading], start: float) -> Signal:
    """For what is told of every change: the state before `start` still stands at `start`."""
    before = [r for r in readings if r.at <= start]
    if not before:
        return sampled(readings, start)
    return [replace(before[-1], at=start), *readings[len(before) :]]


def sampled(readings: Iterable[Reading], start: float) -> Signal:
    """For what is looked at now and then: a sample from before `start` says nothing after it."""
    first = Reading(start, None, "nothing has been read yet", Doubt.PENDING)
    return [first, *(replace(r, sampled_at=r.at) for r in readings if r.at >= start)]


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
            whole = replace(whole, doubt=max(whole.doubt, Doubt.STALE))
        merged.append(whole)
    return merged


def any_of(signals: Sequence[Signal]) -> Signal:
    return negated(all_of([negated(signal) for signal in signals]))


def throughout(signal: Signal, *, allow_gaps: bool = False) -> Finding:
    # A window that opened during an outage cannot tell what came before it from what came after.
    datable = dropwhile(lambda r: r.doubt is Doubt.LATE, signal)
    false = [r for r in signal if r.truth is False and r.doubt is not Doubt.STALE]
    if broken := next((r for r in datable if r in false), None):
        return Finding("violated", broken.evidence)
    if false:
        return Finding("unknown", f"{false[0].evidence}, perhaps before the window opened")
    if blind := _blind_spot(signal, allow_gaps):
        return Finding("unknown", blind.evidence)
    seen = [r for r in signal if r.truth]
    if signal[-1].is_pending or not seen:
        return Finding("unknown", signal[-1].evidence, signal[-1].is_pending)
    return Finding("held", seen[-1].evidence)


def at_some_point(
    signal: Signal, until: float, *, stable_for: float = 0, allow_gaps: bool = False
) -> Finding:
    true_since = None
    ends = [r.at for r in signal[1:]] + [until]
    for current, end in zip(signal, ends, strict=True):
        if not current.surely_true:
            true_since = None
            continue
        true_since = current.at if true_since is None else true_since
        if end - true_since >= stable_for:
            return Finding("held", current.evidence)

    last = signal[-1]
    if last.doubt:
        return Finding("unknown", last.evidence, last.is_pending)
    if blind := _blind_spot(signal, allow_gaps):
        return Finding("unknown", f"{blind.evidence}; last seen: {last.evidence}")
    if late := next((r for r in signal if r.truth and r.doubt is Doubt.LATE), None):
        return Finding("unknown", f"{late.evidence}, but the API was down, so nobody knows when")
    if last.truth:
        return Finding("violated", f"never stable for {stable_for:g} s; last seen: {last.evidence}")
    return Finding("violated", last.evidence)


def _blind_spot(signal: Signal, allow_gaps: bool) -> Reading | None:
    grave = Doubt.UNREADABLE if allow_gaps else Doubt.GAP
    return next((r for r in signal if r.doubt >= grave), None)


def _conjunction(at: float, parts: Sequence[Reading]) -> Reading:
    if false := [r for r in parts if r.truth is False]:
        return replace(min(false, key=lambda r: r.doubt), at=at)
    worst = max(parts, key=lambda r: r.doubt)
    if worst.truth is None:
        return replace(worst, at=at)
    evidence = "; ".join(r.evidence for r in parts)
    return Reading(at, True, evidence, worst.doubt, min(r.sampled_at for r in parts))
