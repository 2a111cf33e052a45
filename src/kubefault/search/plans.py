"""The plans that a search may try, and the scenario of each."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel

from kubefault.distros import known_distros
from kubefault.errors import InvalidInput, unknown_word
from kubefault.runtimes import DEFAULT_RUNTIME
from kubefault.scenario.steps import FaultStep
from kubefault.search import invariants
from kubefault.search.draft import Data, Draft

# Long, because shrinking takes the rest away, and a trial's cost is mostly that of its checks.
_MOVES = range(3, 7)
_TIMED_SHARE = 0.25
_DWELL_SECONDS = 15
_DWELL = {"name": "let the fault act", "shell": f"sleep {_DWELL_SECONDS}"}


class Workload(BaseModel):
    steps: list[Data]
    runs: Any = None
    checks: list[Data] = []


class Moment(Workload):
    when: Data
    ahead: list[Data] = []
    needs: str = ""


class Move(BaseModel):
    fault: Data
    after: Data | None = None
    needs: str = ""

    def __str__(self) -> str:
        return " ".join(str(value) for value in self.fault.values())

    @property
    def lasts(self) -> bool:
        return "undo" in FaultStep.parse(self.fault).fault.scripts()

    @property
    def steps(self) -> list[Data]:
        return [self.fault, _DWELL, {"undo": self.fault["fault"]}] if self.lasts else [self.fault]

    def fits(self, moment: Moment) -> bool:
        if self.fault.keys() & {"when", "on_log"} or self.fault.get("node", "node1") != "node1":
            return False
        # Any other fault may need an answer from the runtime, which cannot give one while held.
        target = self.fault.get("process") or self.fault.get("unit")
        return moment.when["process"] != "runtime" or target in ("runtime", "kubelet")

    def timed_to(self, label: str, moment: Moment, *, is_last: bool) -> Iterator[Data]:
        name = f"{self.fault['fault']} while a pod is {label}"
        undoing = {"undo_after": _DWELL_SECONDS} if self.lasts else {}
        yield self.fault | {"name": name, "when": moment.when} | undoing
        yield from moment.steps
        yield {"wait": {"struck": name}, "within": "4m"}
        # The checks can begin while it lasts, but the next fault may not land until it is over.
        if self.lasts and not is_last:
            yield from [_DWELL, {"undo": name}]


@dataclass(frozen=True)
class Plan:
    """`moves` are each a position in the repertoire, and the moment that it is timed to, if any."""

    workloads: tuple[str, ...]
    moves: tuple[tuple[int, str | None], ...]


class Repertoire(BaseModel):
    workloads: dict[str, Workload]
    moments: dict[str, Moment]
    moves: list[Move]
    preparation: list[Data] = []

    @classmethod
    def for_distro(cls, distro: str, runtime: str = DEFAULT_RUNTIME) -> Self:
        whole = cls.model_validate(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text()))
        has = {"", runtime, *known_distros()[distro].capabilities}
        whole.moments = {name: at for name, at in whole.moments.items() if at.needs in has}
        return whole._with([move for move in whole.moves if move.needs in has])

    def of_scenario(self, draft: Draft) -> Self:
        """Its faults are the moves, and what comes before the first of them comes first."""
        draft = draft.unrolled()
        steps = {number: step for number, step in draft.steps.items() if "check" not in step}
        numbers = [n for n, step in steps.items() if "fault" in step and not step.get("setup")]
        first = min(numbers, default=math.inf)
        for fault, undo in draft.undos.items():
            if undo is not None and fault < first < undo:
                raise InvalidInput(
                    f"the set-up fault of step {fault + 1} lasts until step {undo + 1}, after the "
                    "first fault; a plan could not start its workloads while it lasts"
                )
        start = self.model_copy(update={"preparation": [s for n, s in steps.items() if n < first]})
        faults = [steps[number] for number in numbers]
        distinct = [fault for index, fault in enumerate(faults) if fault not in faults[:index]]
        return start._with([self._move_for(fault) for fault in distinct] or self.moves)

    def only(self, faults: Sequence[str]) -> Self:
        known = {move.fault["fault"] for move in self.moves}
        for name in (name for name in faults if name not in known):
            raise InvalidInput(unknown_word("fault to explore on this lab", name, sorted(known)))
        return self._with([move for move in self.moves if move.fault["fault"] in faults])

    def fresh_plan(self, dice: random.Random) -> Plan:
        # Some moves are aimed at the first workload.
        first, *others = self.workloads
        plan = Plan((first, *dice.sample(others, dice.randint(0, 2))), ())
        for _ in range(dice.choice(_MOVES)):
            plan = self._with_another_move(plan, dice)
        return plan

    def variation_of(self, plan: Plan, dice: random.Random) -> Plan:
        """One move more, or one in place of another."""
        moves = list(plan.moves)
        if len(moves) >= _MOVES[-1] or dice.random() < 0.5:
            del moves[dice.randrange(len(moves))]
        return self._with_another_move(replace(plan, moves=tuple(moves)), dice)

    def title(self, plan: Plan) -> str:
        moves = (f"{self.moves[n]}{f' (a pod is {at})' if at else ''}" for n, at in plan.moves)
        return f"{', '.join(plan.workloads)}; then {', '.join(moves)}"

    def draft(self, plan: Plan, lab: Data) -> Draft:
        head = {"summary": "Once the faults are over, the node is sound.", "lab": lab}
        return Draft(head, dict(enumerate(self._steps(plan))))

    def _steps(self, plan: Plan) -> Iterator[Data]:
        parts = [self.workloads[name] for name in plan.workloads]
        yield from self.preparation
        for workload in parts:
            yield from workload.steps
        for position, (number, label) in enumerate(plan.moves, 1):
            move = self.moves[number]
            if label:
                parts.append(moment := self.moments[label])
                yield from moment.ahead
            if move.after:
                yield {"wait": move.after, "within": "4m"}
            if label:
                yield from move.timed_to(label, moment, is_last=position == len(plan.moves))
            else:
                yield from move.steps
        yield from invariants.node_works()
        yield from invariants.pods_run([part.runs for part in parts if part.runs])
        for part in parts:
            yield from part.checks
        yield from invariants.pods_go()

    def _with_another_move(self, plan: Plan, dice: random.Random) -> Plan:
        number, taken = self._any_move(dice), {at for _, at in plan.moves}
        fitting = (name for name, at in self.moments.items() if self.moves[number].fits(at))
        free = [name for name in fitting if name not in taken]
        moment = dice.choice(free) if free and dice.random() < _TIMED_SHARE else None
        moves = list(plan.moves)
        moves.insert(dice.randint(0, len(moves)), (number, moment))
        return replace(plan, moves=tuple(moves))

    def _any_move(self, dice: random.Random) -> int:
        """Each fault is as likely as any other, however many targets it has."""
        names = [move.fault["fault"] for move in self.moves]
        return dice.choices(range(len(names)), [1 / names.count(name) for name in names])[0]

    def _move_for(self, fault: Data) -> Move:
        return next((move for move in self.moves if move.fault == fault), Move(fault=fault))

    def _with(self, moves: list[Move]) -> Self:
        return self.model_copy(update={"moves": moves})
