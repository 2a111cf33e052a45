"""Where a trial starts, and what is known of it in advance."""

from collections.abc import Sequence
from dataclasses import dataclass

from kubefault.judge.conditions import BaseCondition
from kubefault.judge.history import Entry, Json
from kubefault.lab.snapshot import LabSnapshot
from kubefault.node.channel import Completed
from kubefault.scenario.model import Reproduces
from kubefault.scenario.steps import BaseStep, CheckStep, WaitStep


@dataclass(frozen=True)
class Plan:
    """A Python test has no `steps`. What an earlier run of it looked at is `foreseen`."""

    steps: Sequence[BaseStep] = ()
    known_bugs: Sequence[Reproduces] = ()
    foreseen: Sequence[BaseCondition] = ()
    is_control: bool = False

    @property
    def conditions(self) -> list[BaseCondition]:
        """All that a trial may be asked about, leaf by leaf."""
        checks = [step for step in self.steps if isinstance(step, CheckStep)]
        conditions = [
            *self.foreseen,
            *(check.condition for check in checks),
            *(check.control for check in checks if check.control),
            *(step.wait for step in self.steps if isinstance(step, WaitStep)),
            *(bug.shows for bug in self.known_bugs if bug.shows),
        ]
        return [leaf for condition in conditions for leaf in condition.leaves()]


@dataclass(frozen=True)
class Checkpoint:
    """A lab after `steps`. Their history, `past`, is enough to judge the conditions `watched`."""

    snapshot: LabSnapshot
    steps: Sequence[BaseStep] = ()
    results: Sequence[Completed] = ()
    past: Sequence[Entry] = ()
    watched: Sequence[BaseCondition] = ()
    secrets: Sequence[Json] = ()
    saved: float | None = None
    """When, by the wall clock, if it is kept from run to run."""

    def leads_to(self, plan: Plan) -> bool:
        has_watched_enough = all(leaf in self.watched for leaf in plan.conditions)
        return has_watched_enough and list(plan.steps[: len(self.steps)]) == list(self.steps)
