"""A scenario with one variant for each moment of another. No VM, no clock."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml
from pydantic import BaseModel

from kubefault.errors import InvalidInput, unknown_word
from kubefault.faults import known_faults
from kubefault.scenario.steps import FaultStep
from kubefault.search import invariants
from kubefault.search.draft import Data, Draft
from kubefault.search.moments import Moment

# Of a fault that lasts, since the steps that it is struck into have no `undo`.
_DWELL = "15s"


class Workload(BaseModel):
    summary: str
    lab: Data = {}
    start: int = 1
    steps: list[Data]

    @property
    def draft(self) -> Draft:
        steps = [*self.steps, *invariants.pods_run(["swept"]), *invariants.pods_go()]
        head = {"summary": f"{self.summary}, and nothing is left.", "lab": self.lab}
        return Draft(head, dict(enumerate(steps)))


@cache
def bundled_workloads() -> dict[str, Workload]:
    written = yaml.safe_load(Path(__file__).with_name("workloads.yaml").read_text())
    return {name: Workload.model_validate(workload) for name, workload in written.items()}


def trap_step(fault: Data, process: str, function: str, hit: int | str = 1) -> Data:
    """A fault that is aimed at a process is aimed at the trapped one, unless it says otherwise."""
    if (kind := known_faults().get(str(fault.get("fault")))) is None:
        raise InvalidInput(unknown_word("fault", str(fault.get("fault")), known_faults()))
    if "when" in fault:
        raise InvalidInput("a sweep finds the moments itself, so leave `when` out of its fault")
    if fault.get("setup"):
        raise InvalidInput("a sweep's fault is left out of the controls, so it cannot be `setup`")
    step = fault | ({"process": process} if "process" in kind.model_fields else {}) | fault
    when: Data = {"enters": function} | (
        {} if step.get("process") == process else {"process": process}
    )
    if "undo" in FaultStep.parse(step | {"when": when}).fault.scripts():
        step.setdefault("undo_after", _DWELL)
    return step | {"when": when | {"hit": hit}}


def swept(draft: Draft, start: int, fault: Data, process: str, moments: Sequence[Moment]) -> Draft:
    """With the trap before the step at the index `start`."""
    step = trap_step(fault, process, "<<function>>", "<<hit>>") | {"name": "before <<before>>"}
    steps = list(draft.steps.values())
    variants = {
        f"{number:02}-{moment.short_name}": {
            "with": {"function": moment.function, "hit": moment.hit, "before": moment.before}
        }
        for number, moment in enumerate(moments, 1)
    }
    return replace(
        draft,
        head=draft.head | {"variants": variants},
        steps=dict(enumerate([*steps[:start], step, *steps[start:]])),
    )
