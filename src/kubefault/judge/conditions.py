"""The conditions that a scenario can state. They are data; `signals` says when they are true."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from kubefault.judge import jsonpath
from kubefault.judge.history import LeftoverKind
from kubefault.judge.selection import Pods, Selection
from kubefault.schema import Model, NodeName, Pattern, Text, as_text, one_of, problem


class BaseCondition(Model):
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


class Compared(BaseCondition):
    needs_comparison: ClassVar[bool] = False

    is_: Annotated[StrictBool | str | None, BeforeValidator(_bool_or_text)] = Field(
        None, alias="is"
    )
    matches: Pattern | None = None
    at_least: float | None = None
    at_most: float | None = None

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
        return self

    def accepts(self, text: str) -> bool | None:
        """Whether the text passes every comparison. None if it should be a number and is not."""
        results = []
        if isinstance(self.is_, bool):
            results.append(text.lower() == as_text(self.is_))  # the API spells both true and True
        elif self.is_ is not None:
            results.append(text == self.is_)
        if self.matches is not None:
            results.append(re.search(self.matches, text) is not None)
        if self.at_least is not None or self.at_most is not None:
            if not re.fullmatch(r"-?\d+(\.\d+)?", text):
                return None
            results.append(self.at_least is None or float(text) >= self.at_least)
            results.append(self.at_most is None or float(text) <= self.at_most)
        return all(results)


class ObjectIs(Compared):
    object: Selection
    field: Annotated[str, AfterValidator(_field_path)] | None = None
    count: int | None = None

    @model_validator(mode="after")
    def _has_something_to_compare(self) -> Self:
        if self.has_comparison and self.field is None:
            raise problem("a comparison needs a `field`")
        return self


class Gone(BaseCondition):
    gone: Selection


class Shell(Compared):
    shell: Text
    node: NodeName = "node1"


class Journal(BaseCondition):
    journal: Pattern
    unit: str = "kubelet"
    node: NodeName = "node1"
    at_least: int = Field(1, ge=1)


class Event(BaseCondition):
    event: Pattern
    object: Selection | None = None
    at_least: int = Field(1, ge=1)


class SameContainers(BaseCondition):
    same_containers: Pods


class Copies(Compared):
    needs_comparison = True

    copies: Pods


class Leftovers(BaseCondition):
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
    "shell": Shell,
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
