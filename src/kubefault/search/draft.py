"""A scenario as plain data, which a search can change, run and save."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import yaml
from pydantic import ValidationError

from kubefault.errors import InvalidInput
from kubefault.scenario.loader import FORMAT
from kubefault.scenario.model import Scenario
from kubefault.scenario.rounds import ROUND, Round, as_written_once, in_round
from kubefault.scenario.scalars import Dumper
from kubefault.scenario.steps import BaseStep, FaultStep

Data = dict[str, Any]


@dataclass(frozen=True)
class Draft:
    """`steps` are by their first position, so that a step keeps its number when others go.

    A step of a `repeat` is there once, with its first `round`, so an edit changes every round.
    """

    head: Data
    steps: Mapping[int, Data]
    reproduces: Sequence[Data] = ()

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        head = scenario.plain()
        del head["steps"]
        known_bugs = head.pop("reproduces", [])
        steps = list(map(_as_written, scenario.steps))
        if ROUND in str([head, steps, known_bugs]):
            raise InvalidInput(f"a step's file has the text {ROUND}, which a scenario cannot hold")
        draft = cls(head, dict(enumerate(_rolled_up(steps))), known_bugs)
        with suppress(ValidationError):
            if not draft.rounds or Scenario.model_validate(draft.data).steps == scenario.steps:
                return draft
        raise InvalidInput(
            f"the rounds of a `repeat` differ by more than {ROUND}, as when each has files of "
            "its own, so they cannot be saved as one group; write them out as plain steps"
        )

    @property
    def rounds(self) -> dict[int, int]:
        """How many each `repeat` has."""
        return {s["round"]["group"]: s["round"]["of"] for s in self.steps.values() if "round" in s}

    @property
    def checks(self) -> list[str]:
        return [step["check"] for step in self.steps.values() if "check" in step]

    @property
    def faults(self) -> list[str]:
        """Those that a control leaves out."""
        return [s["fault"] for s in self.steps.values() if "fault" in s and not s.get("setup")]

    @property
    def undos(self) -> dict[int, int | None]:
        """For each fault that lasts, the step that undoes it."""
        undos: dict[int, int | None] = {}
        for number, step in self.steps.items():
            if (
                "fault" in step
                and "undo" in (fault := FaultStep.parse(rounds_of(step)[0])).fault.scripts()
            ):
                later = ((n, s) for n, s in self.steps.items() if n > number and "fault" not in s)
                answers = (n for n, s in later if "undo" in s and fault.answers_to(s["undo"]))
                undos[number] = next(answers, None)
        return undos

    @property
    def strikes(self) -> dict[int, int]:
        """For each step that waits for a trap to strike, the step that sets that trap."""
        traps, strikes = {}, {}
        for number, step in self.steps.items():
            if "when" in step:
                traps[step.get("name") or step["fault"]] = number
            elif isinstance(awaited := step.get("wait"), dict) and awaited.get("struck") in traps:
                strikes[number] = traps[awaited["struck"]]
        return strikes

    @property
    def data(self) -> Data:
        """For `Scenario`, so with every round."""
        steps: list[Data] = []
        for _, body in groupby(self.steps.values(), _group_of):
            for round_ in zip(*map(rounds_of, body), strict=True):
                steps += round_
        return self._with_steps(steps)

    @property
    def text(self) -> str:
        steps: list[Data] = []
        for group, body in groupby(self.steps.values(), _group_of):
            own = list(body)
            steps += own if group is None else [_as_repeat(own)]
        return yaml.dump(
            {"kubefault": FORMAT, **self._with_steps(steps)},
            Dumper=_Dumper,
            sort_keys=False,
            allow_unicode=True,
            width=math.inf,
        )

    def up_to(self, checks: Collection[str]) -> Self:
        """Without the steps that follow the last of these checks, or the `repeat` that has it."""
        last = max(number for number, step in self.steps.items() if step.get("check") in checks)
        group = _group_of(self.steps[last])
        later = [(number, _group_of(step)) for number, step in self.steps.items() if number > last]
        return self.without([number for number, own in later if own is None or own != group])

    def unrolled(self) -> Self:
        """Each round as plain steps."""
        if not self.rounds:
            return self
        return replace(self, steps=dict(enumerate(map(_outside_any_round, self.data["steps"]))))

    def with_rounds(self, group: int, count: int) -> Self:
        own = {n: step for n, step in self.steps.items() if _group_of(step) == group}
        changed = {n: step | {"round": step["round"] | {"of": count}} for n, step in own.items()}
        return replace(self, steps={**self.steps, **changed})

    def with_lab(self, lab: Data) -> Self:
        return replace(self, head=self.head | {"lab": lab})

    def with_step(self, number: int, step: Data) -> Self:
        return replace(self, steps={**self.steps, number: step})

    def without(self, numbers: Sequence[int]) -> Self:
        """A known bug no longer names a check that has gone, and goes with its last one."""
        rest = replace(self, steps={n: s for n, s in self.steps.items() if n not in numbers})
        return replace(rest, reproduces=list(rest._known_bugs_of_its_checks()))

    def _with_steps(self, steps: list[Data]) -> Data:
        known_bugs = {"reproduces": list(self.reproduces)} if self.reproduces else {}
        return {**self.head, **known_bugs, "steps": steps}

    def _known_bugs_of_its_checks(self) -> Iterator[Data]:
        for bug in self.reproduces:
            if checks := [name for name in bug["checks"] if name in self.checks]:
                yield bug | {"checks": checks}


def rounds_of(step: Data) -> list[Data]:
    """A draft's step as it runs, each time that it does."""
    if (first := step.get("round")) is None:
        return [step]
    return [in_round(step, Round(**first | {"number": n + 1})) for n in range(first["of"])]


def _group_of(step: Data) -> int | None:
    return step["round"]["group"] if "round" in step else None


def _outside_any_round(step: Data) -> Data:
    return {key: value for key, value in step.items() if key != "round"}


def _rolled_up(steps: list[Data]) -> Iterator[Data]:
    for group, every in groupby(steps, _group_of):
        if group is None:
            yield from every
            continue
        first, *later = (list(own) for _, own in groupby(every, lambda step: step["round"]))
        for one, other in zip(first, later[0] if later else first, strict=True):
            yield as_written_once(one, other) | {"round": one["round"]}


def _as_repeat(body: list[Data]) -> Data:
    first = Round(**body[0]["round"])
    until = {"until": first.until} if first.until and any("check" in s for s in body) else {}
    return {"repeat": first.of, **until, "steps": list(map(_outside_any_round, body))}


def _as_written(step: BaseStep) -> Data:
    """A pod's `node`, and its or a fault's `within`, mean something even with the usual value."""
    said = [("pod", "node"), ("pod", "within"), ("fault", "within")]
    keys = (key for kind, key in said if hasattr(step, kind))
    return step.plain() | {key: getattr(step, key) for key in keys if key in step.model_fields_set}


class _Dumper(Dumper):
    """As a person would write it: scripts as blocks, words in a row, and no aliases."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, value: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", value, "|" if "\n" in value else None)

    def number(self, value: float) -> yaml.Node:
        return self.represent_int(int(value)) if value.is_integer() else self.represent_float(value)

    def items(self, values: list[Any]) -> yaml.Node:
        are_words = all(isinstance(value, str) and "\n" not in value for value in values)
        return self.represent_sequence("tag:yaml.org,2002:seq", values, flow_style=are_words)


_Dumper.add_representer(list, _Dumper.items)
_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, _Dumper.number)
