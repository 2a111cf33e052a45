"""Snapshots part of the way through a scenario, so that steps that trials share are run once."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from kubefault.errors import KubefaultError
from kubefault.judge.history import History, StepBegan, StepEnded
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.progress import log
from kubefault.providers.known import PROVIDERS
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.take import Replay, Take, advance
from kubefault.scenario.model import Scenario
from kubefault.scenario.steps import BaseStep, CheckStep, FaultStep, UndoStep

# Steps that take less are run again: a snapshot takes about a third of this, and 1 to 3 GB.
_WORTH_SAVING_SECONDS = 30
_MOST_CHECKPOINTS = 6


class Checkpoints:
    """One chain of them, each on top of the one before, along the latest scenario."""

    def __init__(self, snapshot_of: Callable[[LabSpec], LabSnapshot]) -> None:
        self._snapshot_of = snapshot_of
        self._chain: list[Checkpoint] = []
        self._spec: LabSpec | None = None
        self._timed: list[tuple[BaseStep, float]] = []

    def learn_from(self, scenario: Scenario, history: History) -> None:
        times = zip(scenario.steps, history.of(StepBegan), history.of(StepEnded), strict=False)
        self._timed = [(step, ended.at - began.at) for step, began, ended in times]

    def nearest(self, scenario: Scenario, spec: LabSpec) -> Checkpoint | None:
        """First saves what it shares with the trial before, which the next is likely to share."""
        plan = Plan(scenario.steps, scenario.reproduces)
        while self._chain and not (spec == self._spec and self._chain[-1].leads_to(plan)):
            self._chain.pop().snapshot.discard()
        self._spec = spec
        # A race must be run again each time, not saved.
        is_steady = scenario.reproduces and not any(bug.sometimes for bug in scenario.reproduces)
        if not (PROVIDERS[spec.provider].has_quick_snapshots and is_steady):
            return None
        try:
            self._extend(plan, spec)
        except KubefaultError as error:
            log.info("going on without that snapshot: %s", error)
        if not self._chain:
            return None
        log.info("going on from a snapshot after step %d", len(self._chain[-1].steps))
        return self._chain[-1]

    def close(self) -> None:
        while self._chain:
            self._chain.pop().snapshot.discard()

    def _extend(self, plan: Plan, spec: LabSpec) -> None:
        done = len(self._chain[-1].steps) if self._chain else 0
        ends = list(ends_worth_saving(plan.steps, self._timed, done))
        for end in ends[: _MOST_CHECKPOINTS - len(self._chain)]:
            last = self._chain[-1] if self._chain else Checkpoint(self._snapshot_of(spec))
            log.info("saving the node after step %d", end)
            self._chain.append(advance(last, plan, partial(_play_up_to, end)))


def ends_worth_saving(
    steps: Sequence[BaseStep], earlier: Sequence[tuple[BaseStep, float]], done: int
) -> Iterator[int]:
    """How many steps each new snapshot should have behind it, given an earlier trial's times."""
    unsaved = 0.0
    active: list[FaultStep] = []
    for end, (step, (twin, seconds)) in enumerate(zip(steps, earlier, strict=False), 1):
        if step != twin or isinstance(step, CheckStep):
            return
        # A later trial could neither prove nor undo a fault that it did not inject.
        if isinstance(step, FaultStep) and step.lasts:
            active.append(step)
        elif isinstance(step, UndoStep):
            active = [fault for fault in active if not fault.answers_to(step.undo)]
        unsaved += seconds if end > done else 0
        if unsaved >= _WORTH_SAVING_SECONDS and not active:
            unsaved = 0
            yield end


def _play_up_to(end: int, take: Take) -> None:
    take.play(Replay(take.plan.steps), lambda take, _: len(take.asked) == end)
