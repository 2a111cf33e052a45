"""One entry of `summary.json`, as a function of an attempt's history and its judgement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict, cast

from kubefault.judge.history import Began, CheckVerdict, History, Json, LeftBehind
from kubefault.judge.proofs import checks_of, faults_of
from kubefault.judge.verdict import Judgement, Outcome, Verdict
from kubefault.lab.spec import LabSpec


class LabFacts(TypedDict):
    """What was really running. Of a lab that never started, only what was asked for."""

    provider: str
    accelerator: str | None
    os: str
    distro: str
    kubernetes: str
    runtime: str | None
    oci_runtime: NotRequired[str]
    kernel: str | None


class FaultSummary(TypedDict):
    name: str
    landed: bool
    undone: bool | None


class Ruling(TypedDict):
    verdict: Verdict
    outcome: Outcome
    reason: str


class Item(TypedDict):
    """The test as pytest knew it. With no verdict, it has no `fingerprint`."""

    name: str
    address: str
    fingerprint: str
    failed: bool


class AttemptResult(Ruling):
    """Plain data, because it travels as JSON. The first stored runs lack what is not required."""

    id: str
    scenario: str
    variant: str | None
    attempt: int
    folder: str | None
    control: Verdict | None
    seconds: float
    checks: dict[str, CheckVerdict]
    faults: list[FaultSummary]
    leftovers: list[Json]
    census_error: str | None
    lab: LabFacts
    source: NotRequired[str]
    label: NotRequired[str]
    summary: NotRequired[str]
    upstream: NotRequired[list[str]]
    lab_error: NotRequired[bool]
    blamed: NotRequired[list[str]]
    counts: NotRequired[dict[str, dict[str, int]]]
    binaries: NotRequired[dict[str, str]]
    not_reproduced: NotRequired[list[str]]
    """The checks of a known bug that was due, and that held."""
    alone: NotRequired[Ruling]
    """Its own ruling, if its repeats overruled it."""
    interrupted: NotRequired[bool]
    item: NotRequired[Item]
    kept: NotRequired[str]
    """How to reach its lab, if that was left running."""


@dataclass(frozen=True)
class Identity:
    scenario: str
    variant: str | None
    spec: LabSpec
    summary: str = ""
    upstream: Sequence[str] = ()
    source: str = ""

    @property
    def parameters(self) -> str:
        return ",".join(filter(None, [self.variant, self.spec.label]))

    def __str__(self) -> str:
        return f"{self.scenario}[{self.parameters}]"


def result_of(
    identity: Identity,
    history: History,
    judgement: Judgement,
    *,
    attempt: int = 1,
    folder: str | None = None,
    seconds: float = 0,
    lab_error: bool = False,
) -> AttemptResult:
    spec = identity.spec
    asked_for: LabFacts = {
        "provider": spec.provider,
        "accelerator": None,
        "os": spec.os,
        "distro": spec.distro,
        "kubernetes": spec.kubernetes,
        "runtime": None,
        "oci_runtime": spec.oci_runtime,
        "kernel": None,
    }
    return {
        "id": str(identity),
        "scenario": identity.scenario,
        "source": identity.source,
        "variant": identity.variant,
        "label": spec.label,
        "summary": identity.summary,
        "upstream": list(identity.upstream),
        "attempt": attempt,
        "folder": folder,
        "verdict": judgement.verdict,
        "outcome": judgement.outcome,
        "reason": judgement.reason,
        "lab_error": lab_error,
        "control": judgement.control,
        "blamed": list(judgement.blamed),
        "not_reproduced": list(judgement.not_reproduced),
        "counts": {name: dict(counts) for name, counts in judgement.counts.items()},
        "seconds": round(seconds, 1),
        "checks": {check.name: check.verdict for check in checks_of(history)},
        "faults": [
            {"name": fault.began.name, "landed": fault.landed, "undone": fault.undone}
            for fault in faults_of(history)
        ],
        "leftovers": [f.model_dump() for left in history.of(LeftBehind) for f in left.found],
        "census_error": next((left.error or None for left in history.of(LeftBehind)), "not taken"),
        "binaries": next((b.settings or {} for b in history.of(Began)), {}).get("binaries", {}),
        "lab": next((cast(LabFacts, began.lab) for began in history.of(Began)), asked_for),
    }
