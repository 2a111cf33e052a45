"""A scenario as plain data, which a search can change, run and save."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import yaml

from kubefault.scenario.loader import FORMAT
from kubefault.scenario.model import Scenario
from kubefault.scenario.scalars import Dumper
from kubefault.scenario.steps import BaseStep, FaultStep

Data = dict[str, Any]


@dataclass(frozen=True)
class Draft:
    """`steps` are by their first position, so that a step keeps its number when others go."""

    head: Data
    steps: Mapping[int, Data]
    reproduces: Sequence[Data] = ()

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        head = scenario.plain()
        del head["steps"]
        known_bugs = head.pop("reproduces", [])
        return cls(head, dict(enumerate(map(_as_written, scenario.steps))), known_bugs)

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
            if "fault" in step and "undo" in (fault := FaultStep.parse(step)).fault.scripts():
                later = ((n, s) for n, s in self.steps.items() if n > number and "fault" not in s)
                answers = (n for n, s in later if "undo" in s and fault.answers_to(s["undo"]))
                undos[number] = next(answers, None)
        return undos

    @property
    def data(self) -> Data:
        known_bugs = {"reproduces": list(self.reproduces)} if self.reproduces else {}
        return {**self.head, **known_bugs, "steps": list(self.steps.values())}

    @property
    def text(self) -> str:
        return yaml.dump(
            {"kubefault": FORMAT, **self.data},
            Dumper=_Dumper,
            sort_keys=False,
            allow_unicode=True,
            width=math.inf,
        )

    def up_to(self, checks: Collection[str]) -> Self:
        """Without the steps that follow the last of these checks."""
        last = max(number for number, step in self.steps.items() if step.get("check") in checks)
        return self.without([number for number in self.steps if number > last])

    def with_lab(self, lab: Data) -> Self:
        return replace(self, head=self.head | {"lab": lab})

    def with_step(self, number: int, step: Data) -> Self:
        return replace(self, steps={**self.steps, number: step})

    def without(self, numbers: Sequence[int]) -> Self:
        """A known bug no longer names a check that has gone, and goes with its last one."""
        rest = replace(self, steps={n: s for n, s in self.steps.items() if n not in numbers})
        return replace(rest, reproduces=list(rest._known_bugs_of_its_checks()))

    def _known_bugs_of_its_checks(self) -> Iterator[Data]:
        for bug in self.reproduces:
            if checks := [name for name in bug["checks"] if name in self.checks]:
                yield bug | {"checks": checks}


def _as_written(step: BaseStep) -> Data:
    """A pod's `node` and a fault's `within` mean something even when they have the usual value."""
    said = {"pod": "node", "fault": "within"}
    keys = (key for kind, key in said.items() if hasattr(step, kind))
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
