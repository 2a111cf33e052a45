"""What a violated trial showed and its control did not. It is a difference, and not a cause."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kubefault.errors import InvalidInput
from kubefault.judge.history import Began, CensusTaken, LeftBehind
from kubefault.judge.proofs import checks_of
from kubefault.report.difference.focus import Focus
from kubefault.report.difference.logged import logged
from kubefault.report.difference.observed import observed
from kubefault.report.difference.ranking import Difference, ranked
from kubefault.report.difference.sightings import LEFT_BEHIND, Sighting
from kubefault.report.failure_kinds import failures
from kubefault.report.stored import StoredTest, StoredTrial

TOP = 5
_MOST_VARIANTS = 2
_AT_THE_END = (LEFT_BEHIND, "processes")
# A line may be written a moment after the check has seen what it tells of.
_LATE_SECONDS = 2
_FIELDS_AFTER_THE_ERROR = re.compile(r'(?: (?!err)\w+=(?:"[^" ]*"|[^" ]+)){1,12}$')


@dataclass(frozen=True)
class Differences:
    """`uncompared` names what the trial has and the control did not record."""

    ranked: Sequence[Difference] = ()
    has_control: bool = False
    uncompared: Sequence[str] = ()

    @property
    def heading(self) -> str:
        if self.has_control:
            return "In the trial and not in its control"
        return "What stands out, with no control to compare with"

    @property
    def top(self) -> list[Difference]:
        return sorted(self.ranked[:TOP], key=lambda each: each.first.at)

    @property
    def rest(self) -> Sequence[Difference]:
        return self.ranked[TOP:]

    @property
    def note(self) -> str:
        names = ", ".join(self.uncompared)
        return f"Not compared, because the control has no record of it: {names}." * bool(names)


def differences_of(test: StoredTest, among: Iterable[StoredTest] = ()) -> Differences:
    """Empty unless it was violated and its history can be read. `among` are its run's tests."""
    if test.result["verdict"] != "violated" or (trial := test.trial()) is None:
        return Differences()
    try:
        return compare(trial, test.control(), variants_that_held(test, among))
    except InvalidInput:
        return Differences()


def variants_that_held(test: StoredTest, among: Iterable[StoredTest]) -> tuple[Path, ...]:
    """The folders of the first few."""

    def family(each: StoredTest) -> tuple[str, ...]:
        return each.result["scenario"], each.key.source, each.lab

    if test.result["verdict"] != "violated":
        return ()
    held = (each for each in among if each.result["verdict"] == "held" and each.key != test.key)
    folders = [each.folder for each in held if each.folder and family(each) == family(test)]
    return tuple(folders[:_MOST_VARIANTS])


def compare(
    trial: StoredTrial, control: StoredTrial | None, held: Iterable[Path] = ()
) -> Differences:
    history = trial.history
    control = control if control and control.history.of(Began) else None
    violated = [check for check in checks_of(history) if check.verdict == "violated"]
    if not violated:
        return Differences()
    seen = _sightings(trial)
    blamed = failures(history, control.history if control else None)
    focus = Focus.of(history, blamed or violated, seen)
    usual = [each for each in seen if each.is_dated and each.at < 0] + (
        _sightings(control) if control else []
    )
    templates = {each.template for each in usual}
    unrecorded = _recorded(trial) - _recorded(control) if control else set()
    new = [
        each
        for each in seen
        if each.template not in templates
        and each.origin not in unrecorded
        and (each.at >= focus.cause or not each.is_dated)
        and (each.at <= focus.end + _LATE_SECONDS or each.source in _AT_THE_END)
    ]
    harmless = frozenset[str]().union(*map(_templates_in, held))
    uncompared = sorted(unrecorded.intersection(each.origin for each in seen))
    return Differences(ranked(new, focus, usual, harmless), control is not None, uncompared)


def line_of(difference: Difference, most_characters: int) -> str:
    """One line that is safe for a terminal. A long one loses its middle: errors end in a cause."""
    first = difference.first
    text = re.sub(r"\b([0-9a-f]{12})[0-9a-f]{52}\b", r"\1", f"{first.source}: {first.text}")
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(text) > most_characters and re.search(" err(or)?=", text):
        text = _FIELDS_AFTER_THE_ERROR.sub("", text)
    if len(text) > most_characters:
        half = (most_characters - 5) // 2
        text = f"{text[:half]} ... {text[-half:]}"
    at = f"{first.at:.1f}" if first.is_dated else "?"
    return f"{at:>6} s  {text}" + f" ({difference.count} times)" * (difference.count > 1)


def text_of(differences: Differences) -> str:
    """All of them, for a file."""
    lines = [f"{differences.heading}:", *(line_of(each, 1000) for each in differences.top)]
    if differences.rest:
        lines += ["", "The rest, the most telling first:"]
        lines += [line_of(each, 1000) for each in differences.rest]
    return "\n".join([*lines, *["", differences.note] * bool(differences.note), ""])


def _sightings(trial: StoredTrial) -> list[Sighting]:
    return [*logged(trial), *observed(trial)]


def _recorded(trial: StoredTrial) -> set[str]:
    """The origins from which silence means something."""
    origins = {name for name, text in trial.logs() if text}
    if any(not left.error for left in trial.history.of(LeftBehind)):
        origins.add(LEFT_BEHIND)
    if any(not census.error for census in trial.history.of(CensusTaken)):
        origins.add("census")
    return origins


@lru_cache(maxsize=8)
def _templates_in(folder: Path) -> frozenset[str]:
    try:
        return frozenset(each.template for each in _sightings(StoredTrial(folder)))
    except InvalidInput:
        return frozenset()
