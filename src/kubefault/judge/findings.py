"""What a check makes of a signal."""

from dataclasses import dataclass, field, replace
from itertools import dropwhile, takewhile
from typing import Literal

from kubefault.judge.history import CheckVerdict
from kubefault.judge.manners import Manners
from kubefault.judge.readings import Doubt, Reading, Signal

# A sample comes by itself, and its window stays open for it. A word has to be asked for.
Awaited = Literal["sample", "word"]

_AWAITED: dict[Doubt, Awaited] = {
    Doubt.UNCONFIRMED: "word",
    Doubt.UNHEARD: "word",
    Doubt.STALE: "sample",
    Doubt.PENDING: "sample",
}


@dataclass(frozen=True)
class Finding:
    verdict: CheckVerdict
    evidence: str
    awaits: Awaited | None = None
    manners: Manners = ()  # of a violation
    broken_at: float | None = field(default=None, compare=False)  # of an `always`


def throughout(signal: Signal, *, allow_gaps: bool = False) -> Finding:
    # A window that opened during an outage cannot tell what came before it from what came after.
    datable = dropwhile(lambda r: r.doubt is Doubt.LATE, signal)
    if broken := next(filter(_is_breach, datable), None):
        return replace(_violation(broken.evidence, broken), broken_at=broken.at)
    if early := next(filter(_is_breach, signal), None):
        return Finding("unknown", f"{early.evidence}, perhaps before the window opened")
    if blind := _blind_spot(signal, allow_gaps):
        return Finding("unknown", blind.evidence)
    last, seen = signal[-1], [r for r in signal if r.truth]
    is_excused = allow_gaps and last.doubt is Doubt.UNCONFIRMED and not last.is_contradicted
    if (last.doubt in _AWAITED and not is_excused) or not seen:
        return _undecided(last)
    # A node may be silent where gaps are allowed, but it is still asked.
    return Finding("held", seen[-1].evidence, "word" if is_excused else None)


def at_some_point(
    signal: Signal, until: float, *, stable_for: float = 0, allow_gaps: bool = False
) -> Finding:
    if stable := _stable(signal, until, stable_for, Doubt.NONE):
        return Finding("held", stable.evidence)
    last = signal[-1]
    if _AWAITED.get(last.doubt) == "word":
        if last.truth and _stable(signal, until, stable_for, Doubt.UNHEARD):
            return _undecided(last)
        if last.doubt is Doubt.UNHEARD:
            return Finding("unknown", _undecided(last).evidence)
    elif last.doubt:
        return _undecided(last)
    if blind := _blind_spot(signal, allow_gaps):
        return Finding("unknown", f"{blind.evidence}; last seen: {last.evidence}")
    if late := next((r for r in signal if r.truth and r.doubt is Doubt.LATE), None):
        return Finding("unknown", f"{late.evidence}, but the API was down, so nobody knows when")
    trusting = [replace(r, doubt=Doubt.NONE) if r.is_news else r for r in signal]
    if stable_for and (unasked := _stable(trusting, until, stable_for, Doubt.NONE)):
        why = f"for {stable_for:g} s, but the node did not confirm that before it changed"
        return Finding("unknown", f"{unasked.evidence} {why}")
    if last.truth:
        since_the_last_lapse = takewhile(lambda r: r.truth is not False, reversed(signal))
        if blind := _blind_spot(list(since_the_last_lapse), allow_gaps=False):
            return Finding(
                "unknown", f"{blind.evidence}, so nobody knows since when: {last.evidence}"
            )
        # What comes and goes fails in one way, whichever it is doing when the time is up.
        lapse = next((r for r in reversed(signal) if r.truth is False), last)
        return _violation(f"never stable for {stable_for:g} s; last seen: {last.evidence}", lapse)
    return _violation(last.evidence, last)


def first_sighting(signal: Signal) -> Reading | None:
    """For a signature. That the API says something is a sign, even where the node denies it."""
    return next((r for r in signal if r.truth and _was_so(r)), None)


def _violation(evidence: str, breach: Reading) -> Finding:
    return Finding("violated", evidence, manners=tuple(sorted(set(breach.manners))))


def _was_so(reading: Reading) -> bool:
    return reading.doubt in (Doubt.NONE, Doubt.UNCONFIRMED, Doubt.LATE)


def _is_breach(reading: Reading) -> bool:
    return reading.truth is False and _was_so(reading)


def _stable(signal: Signal, until: float, seconds: float, tolerated: Doubt) -> Reading | None:
    """The reading by which it had been true for that long."""
    true_since = None
    ends = [r.at for r in signal[1:]] + [until]
    for current, end in zip(signal, ends, strict=True):
        if not current.truth or current.doubt > tolerated:
            true_since = None
            continue
        true_since = current.at if true_since is None else true_since
        if max(min(end, current.sampled_at) - true_since, 0) >= seconds:
            return current
    return None


def _undecided(last: Reading) -> Finding:
    lacking = {
        Doubt.UNCONFIRMED: ", but that may be out of date: the node has not confirmed it",
        Doubt.UNHEARD: ", but its source has not been heard from since",
    }
    return Finding("unknown", last.evidence + lacking.get(last.doubt, ""), _AWAITED.get(last.doubt))


def _blind_spot(signal: Signal, allow_gaps: bool) -> Reading | None:
    grave = Doubt.UNREADABLE if allow_gaps else Doubt.GAP
    return next((r for r in signal if r.doubt >= grave), None)
