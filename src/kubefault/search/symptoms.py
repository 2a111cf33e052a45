"""What a search learns from one trial."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from kubefault.errors import LabError
from kubefault.judge.container_reasons import BETWEEN_RUNS
from kubefault.judge.history import Began, History, KnownBug, LeftBehind, ObjectSeen
from kubefault.judge.manners import Manner
from kubefault.judge.proofs import checks_of
from kubefault.judge.verdict import Verdict, at_best, judge
from kubefault.report.stored import StoredTest
from kubefault.search.draft import Data, Draft

# The kubelet shows these in turn, for one cause.
_SAME_REASON = {"ImagePullBackOff": "ErrImagePull"}


class Kind(NamedTuple):
    """How each check failed, and the kinds of leftover."""

    manners: frozenset[tuple[str, frozenset[Manner]]]
    leftovers: frozenset[str]


@dataclass(frozen=True)
class Symptoms:
    """Of a trial that had no control, it is what would be seen if the control held."""

    verdict: Verdict
    # Exactly the declared checks failed, with the signature, a sound control and no mishap.
    is_reproduced: bool = False
    evidence: Mapping[str, str] = field(default_factory=dict)
    manners: Mapping[str, frozenset[Manner]] = field(default_factory=dict)
    leftovers: frozenset[str] = frozenset()
    signature: Data | None = None
    behaviours: frozenset[str] = frozenset()
    folder: Path = Path()
    reason: str = ""

    @classmethod
    def of(cls, test: StoredTest) -> Self:
        trial, control = test.trial(), test.control()
        if trial is None or not trial.history.of(Began):
            raise LabError(f"the lab did not start: {test.result['reason']}")
        history = trial.history
        judgement = judge(history, control.history) if control else at_best(history)
        twins = checks_of(control.history) if control else []
        excused = {twin.name for twin in twins if twin.verdict != "held"}
        failed = [check for check in checks_of(history) if check.verdict == "violated"]
        failed = [check for check in failed if check.name not in excused]
        evidence = {check.name: check.evidence for check in failed}
        return cls(
            judgement.verdict,
            judgement.outcome == "reproduced",
            evidence,
            {check.name: comparable(check.manners) for check in failed},
            frozenset(found.kind for left in history.of(LeftBehind) for found in left.found),
            next((bug.shows for bug in history.of(KnownBug) if bug.shown), None),
            frozenset([*evidence, *_behaviours(history)]),
            trial.folder,
            judgement.reason,
        )

    @property
    def known_bug(self) -> Data:
        """The clause under which a trial like this one counts as reproduced."""
        signature = {"shows": self.signature} if self.signature else {}
        return {"checks": list(self.evidence), **signature}

    @property
    def kind(self) -> Kind:
        """The same for two trials that are taken to show one bug."""
        return Kind(frozenset(self.manners.items()), self.leftovers)


def comparable(manners: Iterable[Manner]) -> frozenset[Manner]:
    """The same at whichever point of a back-off the check happened to end."""
    return frozenset(map(_without_back_off, manners))


def _without_back_off(manner: Manner) -> Manner:
    reasons = {_SAME_REASON.get(reason, reason) for reason in manner.reasons}
    value = _SAME_REASON.get(manner.value, manner.value)
    return replace(manner, value=value, reasons=tuple(sorted(reasons - BETWEEN_RUNS or reasons)))


def _behaviours(history: History) -> Iterator[str]:
    """Without names and numbers, so that two trials in which the same happened have the same."""
    for seen in history.of(ObjectSeen):
        if seen.resource == "event":
            yield f"event {seen.object.get('reason')}"
        elif seen.resource == "pod":
            yield from _states(seen.object.get("status", {}))
    for census in history.of(LeftBehind):
        yield from (f"leftover {found.kind}" for found in census.found)


def _states(status: Data) -> Iterator[str]:
    for container in status.get("initContainerStatuses", []) + status.get("containerStatuses", []):
        for state, detail in [*container["state"].items(), *container.get("lastState", {}).items()]:
            words = [status["phase"], state, detail.get("reason"), detail.get("exitCode")]
            yield " ".join(str(word) for word in words if word is not None)


class Trials(Protocol):
    """What a search needs of a lab."""

    def screen(self, draft: Draft) -> Symptoms:
        """A quick look, with no control. It can only say what is worth confirming."""

    def confirm(self, draft: Draft) -> Symptoms:
        """Every step in one go, and the control, as `pytest` would run them."""
