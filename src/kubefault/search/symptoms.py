"""What a search learns from one trial."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from kubefault.errors import LabError
from kubefault.judge.history import Began, Checked, History, KnownBug, LeftBehind, ObjectSeen
from kubefault.judge.verdict import Verdict, at_best, judge
from kubefault.report.stored import StoredTest
from kubefault.search.draft import Data, Draft

# What Kubernetes adds to the name of a pod that a controller makes. It never has a vowel.
_GENERATED = re.compile(r"-[bcdfghj-np-tv-xz2-9]{5,10}\b")


@dataclass(frozen=True)
class Symptoms:
    """Of a trial that had no control, it is what would be seen if the control held."""

    verdict: Verdict
    # Exactly the declared checks failed, with the signature, a sound control and no mishap.
    is_reproduced: bool = False
    evidence: Mapping[str, str] = field(default_factory=dict)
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
        twins = control.history.of(Checked) if control else []
        excused = {twin.name for twin in twins if twin.verdict != "held"}
        failed = [check for check in history.of(Checked) if check.verdict == "violated"]
        evidence = {check.name: check.evidence for check in failed if check.name not in excused}
        return cls(
            judgement.verdict,
            judgement.outcome == "reproduced",
            evidence,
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

    def manner_of(self, check: str) -> str:
        """How the check failed: its evidence up to the details, and without numbers."""
        gist = _GENERATED.sub("", re.split(r"[:;(]", self.evidence[check])[0])
        return " ".join(re.findall(r"[^\W\d]+", gist))

    def leaks_in(self, check: str) -> set[str]:
        """The kinds of leftover for which the check failed."""
        tally = re.search(r"left behind: ([^;]*)", self.evidence[check])
        return set(re.findall(r"\d+ ([^,]+)", tally[1])) if tally else set()

    @property
    def kind(self) -> frozenset[str]:
        """The same for two trials that are taken to show one bug."""
        leaks = (behaviour for behaviour in self.behaviours if behaviour.startswith("leftover"))
        manners = (f"{check}: {self.manner_of(check)}" for check in self.evidence)
        return frozenset([*manners, *leaks])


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
