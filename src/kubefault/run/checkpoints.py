"""Snapshots part of the way through a scenario, so that steps that trials share are run once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from kubefault.errors import KubefaultError
from kubefault.host import eviction
from kubefault.judge.history import History, StepBegan, StepEnded
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.progress import log
from kubefault.providers.known import PROVIDERS
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.take import Replay, Take, advance
from kubefault.scenario.steps import BaseStep, CheckStep, FaultStep, UndoStep

# Steps that take less are run again: a snapshot takes about a third of this, and 1 to 3 GB.
_WORTH_SAVING_SECONDS = 30
_MOST_CHECKPOINTS = 6


class Checkpoints:
    """One chain of them, each on top of the one before. It is the caller's to `close`."""

    def __init__(self, snapshot_of: Callable[[LabSpec], LabSnapshot]) -> None:
        self.timed: list[tuple[BaseStep, float]] = []
        self._snapshot_of = snapshot_of
        self._chain: list[Checkpoint] = []
        self._spec: LabSpec | None = None
        self._failed: list[tuple[LabSpec, Sequence[BaseStep]]] = []
        _remove_orphans()

    def learn_from(self, steps: Sequence[BaseStep], history: History) -> None:
        times = zip(steps, history.of(StepBegan), history.of(StepEnded), strict=False)
        self.timed = [(step, ended.at - began.at) for step, began, ended in times]

    def seconds_of(self, steps: Sequence[BaseStep]) -> float:
        """What they took in the trial before, or 0 if that did not begin with them."""
        timed = self.timed[: len(steps)]
        return sum(s for _, s in timed) if [step for step, _ in timed] == list(steps) else 0

    def latest_for(self, plan: Plan, spec: LabSpec) -> Checkpoint | None:
        """Those that do not lead to the plan are discarded."""
        while self._chain and not (spec == self._spec and self._chain[-1].leads_to(plan)):
            self._chain.pop().snapshot.discard()
        return self._chain[-1] if self._chain else None

    def save(self, plan: Plan, spec: LabSpec, ends: Sequence[int]) -> None:
        """After each of these numbers of steps. What could not be saved is not tried again."""
        last, self._spec = self.latest_for(plan, spec), spec
        if not PROVIDERS[spec.provider].has_quick_snapshots:
            return
        for end in ends[: _MOST_CHECKPOINTS - len(self._chain)]:
            if (spec, plan.steps[:end]) in self._failed:
                return
            log.info("saving the node after step %d", end)
            try:
                start = last or Checkpoint(self._snapshot_of(spec))
                self._chain.append(last := advance(start, plan, partial(_play_up_to, end)))
            except KubefaultError as error:
                log.info("going on without that snapshot: %s", error)
                self._failed.append((spec, plan.steps[:end]))
                return

    def close(self) -> None:
        while self._chain:
            self._chain.pop().snapshot.discard()


def is_worth_saving(seconds_spared: float) -> bool:
    return seconds_spared >= _WORTH_SAVING_SECONDS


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
        if is_worth_saving(unsaved) and not active:
            unsaved = 0
            yield end


def _remove_orphans() -> None:
    """Those of a run that was killed. A run that lives holds a lock on each of its own."""
    for entry in eviction.entries():
        with suppress(OSError):  # `kubefault gc` will say why
            if entry.name.startswith("steps-") and eviction.remove_unless_in_use(entry):
                entry.with_suffix(".lock").unlink(missing_ok=True)


def _play_up_to(end: int, take: Take) -> None:
    take.play(Replay(take.plan.steps), lambda take, _: len(take.asked) == end)
