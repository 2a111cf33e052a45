"""A scenario, as one test runs it: its variant chosen and its values filled in."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from kubefault.errors import unknown_word
from kubefault.judge.conditions import BaseCondition, Condition, Requests, Struck
from kubefault.scenario.requirements import Limits, Requirements
from kubefault.scenario.steps import (
    BaseStep,
    CheckStep,
    FaultStep,
    Step,
    TrafficStep,
    UndoStep,
    WaitStep,
)
from kubefault.schema import Model, OneOrMore, Text, matching, problem

MOST_PARTS = 1000

Mark = Annotated[str, matching(r"[A-Za-z]\w*", "a mark's name (letters, digits and '_')")]


class Reproduces(Limits):
    checks: Annotated[list[Text], OneOrMore, Field(min_length=1)]
    shows: Condition | None = None
    sometimes: bool = False

    def applies_to(self, lab: Mapping[str, str]) -> bool:
        return all(self.allows(setting, value) for setting, value in lab.items())


KnownBugs = Annotated[list[Reproduces], OneOrMore]


class Scenario(Model):
    summary: Text
    upstream: Annotated[list[str], OneOrMore] = Field([])
    marks: Annotated[list[Mark], OneOrMore] = Field([])
    lab: Requirements = Requirements()
    reproduces: KnownBugs = Field([])
    steps: list[Step] = Field(max_length=MOST_PARTS)

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        for index, step in enumerate(self.steps):
            if why := misfit(step, self.steps[:index]):
                raise problem(why, "steps", index)
        checks = [step.check for step in self.steps if isinstance(step, CheckStep)]
        if not checks:
            raise problem("a scenario needs at least one check", "steps")
        for index, bug in enumerate(self.reproduces):
            for name in set(bug.checks).difference(checks):
                raise problem(unknown_word("check", name, checks), "reproduces", index, "checks")
            if why := _unknown_name_in([bug.shows], self.steps):
                raise problem(why, "reproduces", index, "shows")
        return self

    @property
    def replaced(self) -> list[str]:
        """The components of the node that its faults put others in the place of."""
        faults = [step.fault for step in self.steps if isinstance(step, FaultStep)]
        return [component for fault in faults for component in fault.replaces()]


def misfit(step: BaseStep, earlier: Sequence[BaseStep]) -> str:
    """Why the step cannot follow the earlier ones, or nothing if it can."""
    asked: list[BaseCondition | None] = [step.wait] if isinstance(step, WaitStep) else []
    asked += [step.condition, step.control] if isinstance(step, CheckStep) else []
    if why := _unknown_name_in(asked, earlier):
        return why
    if isinstance(step, TrafficStep):
        if step.traffic.name in _clients(earlier):
            return f"there is traffic called {step.traffic.name!r} already"
    elif isinstance(step, CheckStep):
        if any(isinstance(other, CheckStep) and _clash(step, other) for other in earlier):
            return f"there is a check called {step.check!r} already"
    elif isinstance(step, UndoStep) and step.undo != "all":
        lasting = [s for s in earlier if isinstance(s, FaultStep) and "undo" in s.fault.scripts()]
        if not any(fault.answers_to(step.undo) for fault in lasting):
            names = ["all", *(fault.name or fault.fault.name for fault in lasting)]
            return unknown_word("fault to undo", step.undo, names)
    return ""


def _unknown_name_in(asked: Sequence[BaseCondition | None], earlier: Sequence[BaseStep]) -> str:
    for leaf in (leaf for condition in asked if condition for leaf in condition.leaves()):
        if isinstance(leaf, Requests) and leaf.requests not in _clients(earlier):
            return unknown_word("traffic", leaf.requests, _clients(earlier))
        if isinstance(leaf, Struck):
            traps = [s.called for s in earlier if isinstance(s, FaultStep) and s.when]
            if leaf.struck not in traps:
                return unknown_word("fault with `when`", leaf.struck, traps)
    return ""


def _clients(steps: Sequence[BaseStep]) -> list[str]:
    return [step.traffic.name for step in steps if isinstance(step, TrafficStep)]


def _clash(one: CheckStep, other: CheckStep) -> bool:
    """The rounds of a check share its name."""
    if one.check != other.check or not (one.round and other.round):
        return one.check == other.check
    return one.round.group != other.round.group or one.round == other.round
