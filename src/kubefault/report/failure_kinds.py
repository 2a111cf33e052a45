"""Telling whether two trials show the same bug."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kubefault.judge.container_reasons import BETWEEN_RUNS
from kubefault.judge.history import Checked, History, LeftBehind
from kubefault.judge.manners import Manner
from kubefault.judge.proofs import checks_of

# The kubelet shows these in turn, for one cause.
_SAME_REASON = {"ImagePullBackOff": "ErrImagePull"}


class Kind(NamedTuple):
    """How each check failed, and the kinds of leftover."""

    manners: frozenset[tuple[str, frozenset[Manner]]]
    leftovers: frozenset[str]

    def __str__(self) -> str:
        checks = ", ".join(sorted(name for name, _ in self.manners))
        return checks + f"; left behind: {', '.join(sorted(self.leftovers))}" * bool(self.leftovers)


def kind_of(trial: History, control: History | None) -> Kind:
    return Kind(
        frozenset((check.name, comparable(check.manners)) for check in failures(trial, control)),
        frozenset(found.kind for left in trial.of(LeftBehind) for found in left.found),
    )


def failures(trial: History, control: History | None) -> list[Checked]:
    """The violated checks that the control does not excuse."""
    twins = checks_of(control) if control else []
    excused = {twin.name for twin in twins if twin.verdict != "held"}
    return [c for c in checks_of(trial) if c.verdict == "violated" and c.name not in excused]


def comparable(manners: Iterable[Manner]) -> frozenset[Manner]:
    """The same at whichever point of a back-off the check happened to end."""
    return frozenset(map(_without_back_off, manners))


def _without_back_off(manner: Manner) -> Manner:
    reasons = {_SAME_REASON.get(reason, reason) for reason in manner.reasons}
    value = _SAME_REASON.get(manner.value, manner.value)
    return replace(manner, value=value, reasons=tuple(sorted(reasons - BETWEEN_RUNS or reasons)))
