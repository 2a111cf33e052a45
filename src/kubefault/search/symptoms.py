"""What a search learns from one trial."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from kubefault.errors import LabError
from kubefault.judge.history import Began, History, KnownBug, LeftBehind, ObjectSeen
from kubefault.judge.manners import Manner
from kubefault.judge.verdict import Verdict, at_best, judge
from kubefault.report.failure_kinds import Kind, failures, kind_of
from kubefault.report.stored import StoredTest
from kubefault.search.draft import Data, Draft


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
        twin = control.history if control else None
        evidence = {check.name: check.evidence for check in failures(history, twin)}
        kind = kind_of(history, twin)
        return cls(
            judgement.verdict,
            judgement.outcome == "reproduced",
            evidence,
            dict(kind.manners),
            kind.leftovers,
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
