"""Whether a violation is the fault's doing, by trials with the fault and controls without it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from kubefault.judge.history import Checked, History, Record
from kubefault.judge.proofs import checks_of, first_cause, mishaps, proven_checks, unsoundness


@dataclass(frozen=True)
class Pair:
    trial: History
    control: History | None = None


class Counts(Record):
    """Of one check. A run in which it was unknown, or was not reached, is not counted."""

    violated: int = 0
    trials: int = 0
    violated_in_controls: int = 0
    controls: int = 0
    confirmations: int = 0
    """Pairs forked from one snapshot in which only the trial violated it."""

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        rows = [dict(part) for part in parts]
        return cls(**{name: sum(row[name] for row in rows) for name in cls.model_fields})

    def __str__(self) -> str:
        return (
            f"violated in {self.violated} of {self.trials} with the fault, "
            f"{self.violated_in_controls} of {self.controls} without"
        )


def counts_of(name: str, first: Pair, further: Sequence[Pair]) -> Counts:
    outcomes = [_outcomes(name, pair) for pair in (first, *further)]
    trials, controls = zip(*outcomes, strict=True)
    return Counts(
        violated=trials.count("violated"),
        trials=trials.count("violated") + trials.count("held"),
        violated_in_controls=controls.count("violated"),
        controls=controls.count("violated") + controls.count("held"),
        confirmations=outcomes[1:].count(("violated", "held")),
    )


def excuse(check: Checked, pair: Pair) -> str:
    """Why this pair cannot blame the violation on the fault, or nothing if it can."""
    name, control = check.name, pair.control
    if not follows_a_cause(check, pair.trial):
        return f"{name} failed before any fault: {check.evidence}"
    if control is None:
        return f"{name} failed, but the control did not run"
    if (twin := _twin(name, pair.trial, control)) is None:
        last = "the last round of " * bool(_rounds(name, control))
        return f"the control did not get as far as {last}{name}: {_why_short(control)}"
    if flaw := unsoundness(control):
        return f"{name} failed, but the control is unsound: {flaw}"
    return {
        "held": "",
        "violated": f"{name} fails in the control too: {twin.evidence}",
        "unknown": f"{name} is unknown in the control: {twin.evidence}",
    }[twin.verdict]


def why_unconfirmed(check: Checked, first: Pair, further: Sequence[Pair]) -> str:
    """Of a violation that the first pair blames on the fault."""
    name, counts = check.name, counts_of(check.name, first, further)
    if counts.violated_in_controls:
        return f"{name} fails without the fault too ({counts}): {check.evidence}"
    if counts.confirmations or not further:
        return ""
    if counts.trials > counts.violated == 1:
        return f"{name} did not recur ({counts}): {check.evidence}"
    return f"{name} could not be confirmed ({counts}): {_what_was_lacking(name, further)}"


def follows_a_cause(check: Checked, history: History) -> bool:
    cause = first_cause(history)
    return cause is not None and cause <= check.at


def _outcomes(name: str, pair: Pair) -> tuple[str | None, str | None]:
    is_sound = pair.control is not None and not unsoundness(pair.control)
    check = _named(name, proven_checks(pair.trial))
    twin = _twin(name, pair.trial, pair.control) if pair.control and is_sound else None
    return (check.verdict if check else None), (twin.verdict if twin else None)


def _twin(name: str, trial: History, control: History) -> Checked | None:
    """A control that ran fewer rounds has had fewer chances to fail, so it clears nothing."""
    twin = _named(name, checks_of(control))
    is_short = _rounds(name, control) < _rounds(name, trial)
    return None if twin and twin.verdict != "violated" and is_short else twin


def _rounds(name: str, history: History) -> int:
    return sum(check.name == name for check in history.of(Checked))


def _what_was_lacking(name: str, further: Sequence[Pair]) -> str:
    for pair in further:
        again = _named(name, proven_checks(pair.trial))
        if again and again.verdict == "violated":
            return excuse(again, pair)
    again = _named(name, proven_checks(further[0].trial))
    return f"it was unknown: {again.evidence}" if again else _why_short(further[0].trial)


def _why_short(history: History) -> str:
    violated = [f"{c.name}: {c.evidence}" for c in history.of(Checked) if c.verdict == "violated"]
    return next(iter(mishaps(history) + violated), "the test took another course")


def _named(name: str, checks: Iterable[Checked]) -> Checked | None:
    return next((check for check in checks if check.name == name), None)
