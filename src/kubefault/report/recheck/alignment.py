"""Where each check of an edited scenario falls among the steps that a trial ran."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kubefault.report.steps import RanStep
from kubefault.scenario.steps import BaseStep, CheckStep, FaultStep


@dataclass(frozen=True)
class Placed:
    """It is judged from where the trial's step `index` began, which it `replaces` or precedes."""

    check: CheckStep
    index: int
    replaces: bool


@dataclass(frozen=True)
class Alignment:
    """From the `difference` on, the trial says nothing of the scenario: those checks are `beyond`.

    `cut_short` has the groups of which `until: violated` called off some rounds.
    """

    placed: list[Placed]
    beyond: list[CheckStep]
    difference: str
    cut_short: set[int]


def align(steps: Sequence[BaseStep], ran: Sequence[RanStep]) -> Alignment:
    rounds = {each.step.round for each in ran if each.step and each.step.round}
    called_off = {
        round_
        for round_ in (step.round for step in steps)
        if round_ and round_.until and round_ not in rounds
        if round_.model_copy(update={"number": 1}) in rounds
    }
    steps = [step for step in steps if step.round not in called_off]
    cut_short = {round_.group for round_ in called_off}
    placed: list[Placed] = []
    new = old = 0
    while True:
        checks, recorded = _checks_from(steps, new), _checks_from([r.step for r in ran], old)
        placed += _paired(checks, recorded, old)
        new, old = new + len(checks), old + len(recorded)
        step, twin = next(iter(steps[new:]), None), next(iter(ran[old:]), None)
        if (why := _difference(step, twin)) or step is None:
            beyond = [later for later in steps[new:] if isinstance(later, CheckStep)]
            return Alignment(placed, beyond, why, cut_short)
        new, old = new + 1, old + 1


def _checks_from(steps: Sequence[BaseStep | None], start: int) -> list[CheckStep]:
    checks = []
    for step in steps[start:]:
        if not isinstance(step, CheckStep):
            break
        checks.append(step)
    return checks


def _paired(checks: list[CheckStep], recorded: list[CheckStep], first: int) -> list[Placed]:
    """Between two other steps. A check with a new name takes the place of one that is gone."""
    old = [(check.check, check.round) for check in recorded]
    new = [(check.check, check.round) for check in checks]
    placed, position = [], 0
    for check, key in zip(checks, new, strict=True):
        position = old.index(key) if key in old else position
        replaces = key in old or (position < len(old) and old[position] not in new)
        placed.append(Placed(check, first + position, replaces))
        position += replaces
    return placed


def _difference(step: BaseStep | None, twin: RanStep | None) -> str:
    if twin is None:
        return f"the run did not have `{step.label}`" if step else ""
    if step is None:
        return f"the run had `{twin.title}`, and the scenario does not"
    if twin.step is None or step.title.partition(":")[0] != twin.title.partition(":")[0]:
        return f"the run had `{twin.title}` where the scenario has `{step.label}`"
    new, old = _essence(step), _essence(twin.step)
    if keys := sorted(key for key in new.keys() | old.keys() if new.get(key) != old.get(key)):
        return f"`{step.label}` differs from the run's step in `{'`, `'.join(keys)}`"
    return f"the run failed at `{twin.title}`" if twin.state == "failed" else ""


def _essence(step: BaseStep) -> dict[str, Any]:
    """Only a fault's name is more than a label: an undo can use it."""
    return step.plain() | ({} if isinstance(step, FaultStep) else {"name": None})
