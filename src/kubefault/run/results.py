"""One entry of `summary.json`, as a function of an attempt's history and its judgement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kubefault.judge.history import Began, Checked, History, LeftBehind
from kubefault.judge.proofs import faults_of
from kubefault.judge.verdict import Judgement
from kubefault.lab.spec import LabSpec

Result = dict[str, Any]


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
) -> Result:
    spec = identity.spec
    asked_for = {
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
        "counts": {name: dict(counts) for name, counts in judgement.counts.items()},
        "seconds": round(seconds, 1),
        "checks": {check.name: check.verdict for check in history.of(Checked)},
        "faults": [
            {"name": fault.began.name, "landed": fault.landed, "undone": fault.undone}
            for fault in faults_of(history)
        ],
        "leftovers": [f.model_dump() for left in history.of(LeftBehind) for f in left.found],
        "census_error": next((left.error or None for left in history.of(LeftBehind)), "not taken"),
        "binaries": next((b.settings or {} for b in history.of(Began)), {}).get("binaries", {}),
        "lab": next((began.lab for began in history.of(Began)), asked_for),
    }
