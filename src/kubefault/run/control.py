"""The control: the same steps, idling where a cause was."""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kubefault.faults.traps import When
from kubefault.judge.history import History, KnownBug, StepBegan, StepEnded, TrapSprung
from kubefault.judge.proofs import first_cause
from kubefault.progress import log
from kubefault.scenario.implicit_steps import IdleStep, is_pause
from kubefault.scenario.steps import Action, BaseStep, CheckStep, FaultStep, UndoStep


@dataclass(frozen=True)
class _Twin:
    """A step as it ran in the trial, in seconds from the first cause."""

    began: float = 0
    took: float = 0


class Control:
    """If it `keeps_pace`, no step begins sooner after the cause than it did in the trial.

    Otherwise what time alone brings about would be blamed on a fault that only made a wait longer.
    """

    def __init__(self, steps: Sequence[BaseStep], trial: History, *, keeps_pace: bool) -> None:
        self._keeps_pace = keeps_pace
        self._kept = [s for s in steps if isinstance(s, FaultStep) and not s.is_cause]
        ended = {entry.index: entry.at for entry in trial.of(StepEnded)}
        held = {sprung.index: sprung.held for sprung in trial.of(TrapSprung)}
        cause = first_cause(trial) or 0
        # By title, because a Python test that runs again may poll more often, or less.
        self._twins: dict[str, deque[_Twin]] = defaultdict(deque)
        for step, began in zip(steps, trial.of(StepBegan), strict=True):
            if not is_pause(step):
                took = held.get(began.index, ended.get(began.index, began.at) - began.at)
                self._twins[step.title].append(_Twin(began.at - cause, took))

    def next_step(self, step: BaseStep, history: History) -> BaseStep:
        """What the control does instead of the trial's step, once the time has come."""
        twins = self._twins[step.title]
        twin = twins.popleft() if twins else _Twin()
        stand_ins = [began.at for began in history.of(StepBegan) if began.role == "stand-in"]
        if self._keeps_pace and stand_ins:
            if (early := stand_ins[0] + twin.began - history.now()) > 2:
                log.info("%9swaiting %.0f s, as the trial had to", "", early)
            time.sleep(max(early, 0))
        return self.instead_of(step, twin.took)

    def instead_of(self, step: BaseStep, took: float = 0) -> BaseStep:
        return self._stand_in(step, took).model_copy(update={"round": step.round})

    def _stand_in(self, step: BaseStep, took: float) -> BaseStep:
        match step:
            case FaultStep(when=When()) if step.is_cause:
                return IdleStep(
                    idle=0 if step.keeps_it_held else took,
                    instead_of="cause" if step.setup else "fault",
                    trap=step.trap,
                    name=step.called,
                    node=step.node,
                    within=step.seconds,
                )
            case FaultStep(setup=False):
                return IdleStep(idle=took, instead_of="fault")
            case Action(control=False):
                return IdleStep(idle=took, instead_of="cause" if step.is_cause else "step")
            case UndoStep() if not any(fault.answers_to(step.undo) for fault in self._kept):
                return IdleStep(idle=took, instead_of="step")
            case CheckStep(control=instead) if instead is not None:
                return CheckStep(
                    check=step.check,
                    eventually=instead,
                    within=step.seconds,
                    since=step.since,
                    gaps=step.gaps,
                )
        return step


def as_far_as_needed(
    steps: Sequence[BaseStep], trial: History, checks: Collection[str]
) -> Sequence[BaseStep]:
    """Up to the last of these checks, and to where the trial showed a known bug's signature."""
    seen = [bug.seen_at for bug in trial.of(KnownBug) if bug.seen_at is not None]
    ends = [i for i, s in enumerate(steps, 1) if isinstance(s, CheckStep) and s.check in checks]
    ends += [began.index + 1 for began in trial.of(StepBegan) if began.at <= max(seen, default=-1)]
    needed = steps[: max(ends)]
    kept = [step.fault for step in needed if isinstance(step, FaultStep) and not step.is_cause]
    # Any later step may be the one that proves such a fault.
    return steps if any("witness" in fault.scripts() for fault in kept) else needed
