"""A history's steps, typed again, each with when it ran and how it ended."""

from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from kubefault.judge.history import Checked, Entry, History, StepBegan, StepEnded, Trouble
from kubefault.scenario.implicit_steps import IMPLICIT_KINDS, AssertStep
from kubefault.scenario.steps import BaseStep, CheckStep, Step
from kubefault.schema import as_recorded

State = Literal["done", "held", "violated", "unknown", "failed"]

_STEP: TypeAdapter[BaseStep] = TypeAdapter(Step)


@dataclass(frozen=True)
class RanStep:
    """`step` is None if it cannot be read here: a fault from a package that is not installed."""

    index: int
    step: BaseStep | None
    title: str
    began: float
    ended: float
    state: State
    detail: str


def steps_of(history: History) -> list[RanStep]:
    ends = {ended.index: ended for ended in history.of(StepEnded)}
    rounds: dict[str, deque[Checked]] = defaultdict(deque)
    for checked in history.of(Checked):
        rounds[checked.name].append(checked)
    steps = []
    for began in history.of(StepBegan):
        step = _typed(began)
        title = step.label if step else f"fault: {began.step.get('fault')}"
        state: State
        if (ended := ends.get(began.index)) is None:
            troubles = [trouble for trouble in history.of(Trouble) if trouble.at >= began.at]
            at = troubles[0].at if troubles else history.of(Entry)[-1].at
            state, detail = "failed", troubles[0].message if troubles else "cut short"
        elif isinstance(step, CheckStep | AssertStep):
            checked = rounds[step.check].popleft()
            at, state, detail = ended.at, checked.verdict, checked.evidence
        else:
            at, state, detail = ended.at, "done", ended.output
        steps.append(RanStep(began.index, step, title, began.at, at, state, detail))
    return steps


@as_recorded()
def _typed(began: StepBegan) -> BaseStep | None:
    try:
        for key, kind in IMPLICIT_KINDS.items():
            if key in began.step and "fault" not in began.step:
                return kind.model_validate(began.step)
        return _STEP.validate_python(began.step)
    except ValidationError:
        return None
