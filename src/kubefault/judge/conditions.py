"""The conditions that a scenario can state. They are data; `inquiry` says when they are true."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from kubefault.judge import jsonpath
from kubefault.judge.comparisons import BaseCondition as BaseCondition
from kubefault.judge.comparisons import Compared, Regex
from kubefault.judge.history import LeftoverKind
from kubefault.judge.paths import PodPath
from kubefault.judge.probes import FileIs, Metric, Mounted, Probe, UnitState
from kubefault.judge.selection import Pods, Selection
from kubefault.schema import Count, Model, NodeName, ObjectName, Seconds, Text, one_of, problem


def _by_key(data: Any) -> Any:
    return data if isinstance(data, BaseCondition) else one_of("condition", CONDITION_KINDS, data)


Condition = Annotated[BaseCondition, BeforeValidator(_by_key)]


def _field_path(field: str) -> str:
    try:
        jsonpath.parse(field)
    except ValueError as error:
        raise problem(str(error)) from None
    return field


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


class Ready(BaseCondition):
    ready: Selection

    @property
    def of_status(self) -> ObjectIs:
        """It is followed, and confirmed by the node, as this would be."""
        return ObjectIs(object=self.ready, field="status")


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


class Bounds(Model):
    at_least: int = Field(0, ge=0)
    at_most: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _can_go_either_way(self) -> Self:
        if self.at_most is None and not self.at_least:
            raise problem("give a number, an `at_least` above 0, or an `at_most`")
        if self.at_most is not None and self.at_least > self.at_most:
            raise problem("`at_least` is above `at_most`, so this could never be true", "at_least")
        return self


def _number_or_bounds(data: Any) -> Any:
    """Ahead of the union, whose error would be about both forms."""
    if isinstance(data, dict | Bounds):
        return Bounds.model_validate(data)
    if isinstance(data, bool) or not isinstance(data, int) or data < 0:
        raise problem(f"{data!r} is not a number of restarts, such as 0 or {{at_least: 2}}")
    return data


class Restarts(BaseCondition):
    unit: Text
    restarts: Annotated[int | Bounds, BeforeValidator(_number_or_bounds)]
    node: NodeName = "node1"

    @property
    def bounds(self) -> Bounds:
        given = self.restarts
        return given if isinstance(given, Bounds) else Bounds(at_least=given, at_most=given)


class Logs(BaseCondition):
    logs: Regex
    pod: Pods
    container: ObjectName | None = None
    at_least: int = Field(1, ge=1)

    @property
    def folders(self) -> str:
        """How the names of the pods' log folders begin. They are NAMESPACE_NAME_UID."""
        return f"{self.pod.namespace}_" + f"{self.pod.name}_" * bool(self.pod.name)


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


class Requests(BaseCondition):
    """Both are upper limits, on the requests that were sent in the window."""

    requests: ObjectName
    failed: Count | None = None
    outage: Seconds | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.failed is None and self.outage is None:
            raise problem("say how many may have `failed`, or how long an `outage` may be")
        return self


class Struck(BaseCondition):
    struck: Text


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


# `unit` and `object` come last, because other kinds take keys of those names too.
CONDITION_KINDS: dict[str, type[BaseCondition]] = {
    "gone": Gone,
    "shell": ShellCondition,
    "journal": Journal,
    "restarts": Restarts,
    "logs": Logs,
    "file": FileIs,
    "mounted": Mounted,
    "metric": Metric,
    "ready": Ready,
    "event": Event,
    "same_containers": SameContainers,
    "copies": Copies,
    "leftovers": Leftovers,
    "requests": Requests,
    "struck": Struck,
    "all": AllOf,
    "any": AnyOf,
    "not": Not,
    "unit": UnitState,
    "object": ObjectIs,
}


def selection_of(leaf: BaseCondition) -> Selection | None:
    """The API objects that a condition names."""
    if isinstance(leaf, Probe) and isinstance(leaf.place, PodPath):
        return leaf.place.pod
    return next((value for _, value in leaf if isinstance(value, Selection)), None)
