"""The control: the same steps, idling where a fault was."""

from collections.abc import Sequence

from kubefault.judge.history import History, StepBegan, StepEnded
from kubefault.judge.verdict import violated_checks
from kubefault.scenario.steps import Action, BaseStep, CheckStep, FaultStep, IdleStep, UndoStep


def control_steps(steps: Sequence[BaseStep], history: History) -> list[BaseStep]:
    """Up to the last violated check: nothing after it could change what the control says."""
    began = {entry.index: entry.at for entry in history.of(StepBegan)}
    took = {entry.index: entry.at - began[entry.index] for entry in history.of(StepEnded)}
    violated = violated_checks(history)
    last = max(i for i, s in enumerate(steps) if isinstance(s, CheckStep) and s.check in violated)
    kept = [s for s in steps if isinstance(s, FaultStep) and s.setup and s.control]

    control: list[BaseStep] = []
    for index, step in enumerate(steps[: last + 1]):
        match step:
            case FaultStep(setup=False):
                control.append(IdleStep(idle=took[index]))
            case Action(control=False):
                pass
            case UndoStep() if not any(fault.answers_to(step.undo) for fault in kept):
                control.append(IdleStep(idle=took[index]))
            case CheckStep(control=instead) if instead is not None:
                control.append(
                    CheckStep(
                        check=step.check,
                        eventually=instead,
                        within=step.seconds,
                        since=step.since,
                        gaps=step.gaps,
                    )
                )
            case _:
                control.append(step)
    return control
