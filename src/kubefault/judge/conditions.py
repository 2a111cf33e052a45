"""The conditions that a scenario can state. They are data; `inquiry` says when they are true."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictBool,
    field_validator,
    model_validator,
)

from kubefault.judge import jsonpath
from kubefault.judge.history import LeftoverKind
from kubefault.judge.readings import Truth
from kubefault.judge.selection import Pods, Selection
from kubefault.judge.values import Incomparable, equal, fits, number, quantity, spelling
from kubefault.schema import (
    Count,
    Model,
    NodeName,
    Pattern,
    Text,
    as_text,
    one_of,
    problem,
    refuse_as_impossible,
)

_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r" \t", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~",
    "space": r"\s", "upper": "A-Z", "xdigit": "0-9A-Fa-f",
}  # fmt: skip


class BaseCondition(Model):
    # It is looked at only while a check asks, so a history holds nothing of its earlier past.
    is_sampled_on_demand: ClassVar[bool] = False

    def leaves(self) -> Iterator["BaseCondition"]:
        yield self


def _by_key(data: Any) -> Any:
    return data if isinstance(data, BaseCondition) else one_of("condition", CONDITION_KINDS, data)


Condition = Annotated[BaseCondition, BeforeValidator(_by_key)]


def _field_path(field: str) -> str:
    try:
        jsonpath.parse(field)
    except ValueError as error:
        raise problem(str(error)) from None
    return field


def _bool_or_text(value: Any) -> Any:
    return value if isinstance(value, bool) else as_text(value)


def _bound(value: Any) -> float:
    if (amount := quantity(str(as_text(value)))) is None:
        raise problem(f"{value!r} is not a number, nor a quantity such as 500m or 64Mi")
    return float(amount)


def _as_meant(pattern: Any) -> Any:
    """Python would take grep's `[[:digit:]]`, or the end of a YAML block, for text to be found."""
    if not isinstance(pattern, str):
        return pattern
    return re.sub(
        r"\[:(\w+):\]", lambda f: _CLASSES.get(f[1], f[0]), pattern.rstrip("\n") or pattern
    )


Regex = Annotated[Pattern, BeforeValidator(_as_meant)]
Bound = Annotated[float, BeforeValidator(_bound, json_schema_input_type=float | str)]


class Compared(BaseCondition):
    needs_comparison: ClassVar[bool] = False

    is_: Annotated[StrictBool | str | None, BeforeValidator(_bool_or_text)] = Field(
        None, alias="is"
    )
    matches: Regex | None = None
    at_least: Bound | None = None
    at_most: Bound | None = None

    @property
    def has_comparison(self) -> bool:
        return any(c is not None for c in (self.is_, self.matches, self.at_least, self.at_most))

    @model_validator(mode="after")
    def _compares(self) -> Self:
        for name in self.model_fields_set & {"is_", "matches", "at_least", "at_most"}:
            if getattr(self, name) is None:
                key = name.rstrip("_")
                raise problem(f'`{key}` has no value; for no text, write ""', key)
        if self.needs_comparison and not self.has_comparison:
            raise problem("say how it compares: is, matches, at_least or at_most")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            refuse_as_impossible("`at_least` is above `at_most`", "at_least")
        return self

    def compare(self, value: Any, evidence: str) -> Truth:
        """Whether a JSON value passes every comparison."""
        try:
            return (
                (self.matches is None or fits(self.matches, spelling(value)))
                and (self.is_ is None or equal(value, as_text(self.is_)))
                and (self.at_least is None or number(value) >= self.at_least)
                and (self.at_most is None or number(value) <= self.at_most)
            ), evidence
        except Incomparable as why:
            return None, f"{evidence}, {why}"


class ObjectIs(Compared):
    object: Selection
    field: Annotated[str, AfterValidator(_field_path)] | None = None
    count: Count | None = None

    @model_validator(mode="after")
    def _has_something_to_compare(self) -> Self:
        if self.has_comparison and self.field is None:
            raise problem("a comparison needs a `field`")
        return self


class Gone(BaseCondition):
    gone: Selection


class ShellCondition(Compared):
    is_sampled_on_demand = True

    shell: Text
    node: NodeName = "node1"

    @field_validator("is_")
    @classmethod
    def _stripped_as_the_output_is(cls, wanted: bool | str | None) -> bool | str | None:
        return wanted.strip() if isinstance(wanted, str) else wanted


class Journal(BaseCondition):
    journal: Regex
    unit: str = "kubelet"
    node: NodeName = "node1"
    at_least: int = Field(1, ge=1)


class Event(BaseCondition):
    event: Regex
    object: Selection | None = None
    at_least: int = Field(1, ge=1)


class SameContainers(BaseCondition):
    same_containers: Pods


class Copies(Compared):
    needs_comparison = True

    copies: Pods


class Leftovers(BaseCondition):
    is_sampled_on_demand = True

    leftovers: Literal["none"]
    kind: LeftoverKind | None = None
    pod: Pods | None = None


class Combined(BaseCondition):
    @property
    def parts(self) -> list[BaseCondition]:
        raise NotImplementedError

    def leaves(self) -> Iterator[BaseCondition]:
        for part in self.parts:
            yield from part.leaves()


class AllOf(Combined):
    all: list[Condition] = Field(min_length=1)

    @property
    def parts(self) -> list[BaseCondition]:
        return self.all


class AnyOf(Combined):
    any: list[Condition] = Field(min_length=1)

    @property
    def parts(self) -> list[BaseCondition]:
        return self.any


class Not(Combined):
    not_: Condition = Field(alias="not")

    @property
    def parts(self) -> list[BaseCondition]:
        return [self.not_]


# `object` comes last, because `event` takes a key of that name too.
CONDITION_KINDS: dict[str, type[BaseCondition]] = {
    "gone": Gone,
    "shell": ShellCondition,
    "journal": Journal,
    "event": Event,
    "same_containers": SameContainers,
    "copies": Copies,
    "leftovers": Leftovers,
    "all": AllOf,
    "any": AnyOf,
    "not": Not,
    "object": ObjectIs,
}


def selection_of(leaf: BaseCondition) -> Selection | None:
    """The API objects that a condition names."""
    return next((value for _, value in leaf if isinstance(value, Selection)), None)
