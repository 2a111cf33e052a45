"""The conditions that a scenario can state. They are data; `inquiry` says when they are true."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from kubefault.judge import jsonpath
from kubefault.judge.comparisons import BaseCondition as BaseCondition
from kubefault.judge.comparisons import Compared, Regex
from kubefault.judge.history import LeftoverKind
from kubefault.judge.paths import PodPath
from kubefault.judge.phrases import abridged, is_or_not, on, so_often, times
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

    def in_words(self, *, is_denied: bool = False) -> str:
        counted = (
            self.object
            if self.count is None
            else self.object.model_copy(update={"count": self.count})
        )
        subject = counted.in_words()
        if self.has_comparison:
            return f"{self.field} of {subject} {self.comparison_in_words(is_denied=is_denied)}"
        if self.field:
            return f"{subject} has {'no ' * is_denied}{self.field}"
        return f"{subject} {'does not exist' if is_denied else 'exists'}"


class Gone(BaseCondition):
    gone: Selection

    def in_words(self, *, is_denied: bool = False) -> str:
        return f"{self.gone.in_words()} {is_or_not(is_denied)} gone"


class Ready(BaseCondition):
    ready: Selection

    @property
    def of_status(self) -> ObjectIs:
        """It is followed, and confirmed by the node, as this would be."""
        return ObjectIs(object=self.ready, field="status")

    def in_words(self, *, is_denied: bool = False) -> str:
        return f"{self.ready.in_words()} {is_or_not(is_denied)} ready"


class ShellCondition(Compared):
    is_sampled_on_demand = True

    shell: Text
    node: NodeName = "node1"

    @field_validator("is_")
    @classmethod
    def _stripped_as_the_output_is(cls, wanted: bool | str | None) -> bool | str | None:
        return wanted.strip() if isinstance(wanted, str) else wanted

    def in_words(self, *, is_denied: bool = False) -> str:
        script = f"`{abridged(self.shell, 80)}`{on(self.node)}"
        if self.has_comparison:
            return f"the output of {script} {self.comparison_in_words(is_denied=is_denied)}"
        return f"{script} {'fails' if is_denied else 'succeeds'}"


class Journal(BaseCondition):
    journal: Regex
    unit: str = "kubelet"
    node: NodeName = "node1"
    at_least: int = Field(1, ge=1)

    def in_words(self, *, is_denied: bool = False) -> str:
        verb = "does not log" if is_denied else "logs"
        return f"{self.unit}{on(self.node)} {verb} '{self.journal}'{so_often(self.at_least)}"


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

    def in_words(self, *, is_denied: bool = False) -> str:
        least, most = self.bounds.at_least, self.bounds.at_most
        subject = self.unit + on(self.node)
        if most == 0:
            return f"{subject} {is_or_not(not is_denied)} started"
        if most is None:
            often = f"at least {times(least)}"
        elif least == most:
            often = f"exactly {times(most)}"
        else:
            often = f"{least} to {most} times" if least else f"at most {times(most)}"
        return f"{subject} {is_or_not(is_denied)} started {often}"


class Logs(BaseCondition):
    logs: Regex
    pod: Pods
    container: ObjectName | None = None
    at_least: int = Field(1, ge=1)

    @property
    def folders(self) -> str:
        """How the names of the pods' log folders begin. They are NAMESPACE_NAME_UID."""
        return f"{self.pod.namespace}_" + f"{self.pod.name}_" * bool(self.pod.name)

    def in_words(self, *, is_denied: bool = False) -> str:
        subject = f"the container {self.container} of " * bool(self.container) + self.pod.in_words()
        verb = "does not log" if is_denied else "logs"
        return f"{subject} {verb} '{self.logs}'{so_often(self.at_least)}"


class Event(BaseCondition):
    event: Regex
    object: Selection | None = None
    at_least: int = Field(1, ge=1)

    def in_words(self, *, is_denied: bool = False) -> str:
        subject = f"{self.object.in_words()} has" if self.object else "there is"
        if self.at_least == 1:
            return f"{subject} {'no' if is_denied else 'an'} event '{self.event}'"
        often = "fewer than" if is_denied else "at least"
        return f"{subject} an event '{self.event}' {often} {self.at_least} times"


class SameContainers(BaseCondition):
    same_containers: Pods

    def in_words(self, *, is_denied: bool = False) -> str:
        verb = "does not keep" if is_denied else "keeps"
        return f"{self.same_containers.in_words()} {verb} its containers"


class Copies(Compared):
    needs_comparison = True

    copies: Pods

    def in_words(self, *, is_denied: bool = False) -> str:
        compared = self.comparison_in_words(is_denied=is_denied)
        return f"the number of running copies of {self.copies.in_words()} {compared}"


class Leftovers(BaseCondition):
    is_sampled_on_demand = True

    leftovers: Literal["none"]
    kind: LeftoverKind | None = None
    pod: Pods | None = None

    def in_words(self, *, is_denied: bool = False) -> str:
        anything = "something" if is_denied else "nothing"
        what = f"{'some' if is_denied else 'no'} {self.kind}" if self.kind else anything
        return what + (f" of {self.pod.in_words()}" if self.pod else "") + " is left behind"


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

    def in_words(self, *, is_denied: bool = False) -> str:
        name, limits = self.requests, []
        if self.failed == 0:
            limits.append(f"{'a' if is_denied else 'no'} request of {name} fails")
        elif self.failed is not None:
            limit = "more than" if is_denied else "at most"
            limits.append(f"{limit} {self.failed} of the requests of {name} fail")
        if self.outage is not None:
            limits.append(
                f"{name} has {'an' if is_denied else 'no'} outage of over {self.outage:g} s"
            )
        return (" or " if is_denied else " and ").join(limits)


class Struck(BaseCondition):
    struck: Text

    def in_words(self, *, is_denied: bool = False) -> str:
        return f"{self.struck} has {'not ' * is_denied}struck"


class Combined(BaseCondition):
    @property
    def parts(self) -> list[BaseCondition]:
        raise NotImplementedError

    def leaves(self) -> Iterator[BaseCondition]:
        for part in self.parts:
            yield from part.leaves()

    def _joined(self, word: str, is_denied: bool) -> str:
        def clause(part: BaseCondition) -> str:
            words = part.in_words(is_denied=is_denied)
            return f"({words})" if len(list(part.leaves())) > 1 else words

        return f", {word} ".join(map(clause, self.parts))


class AllOf(Combined):
    all: list[Condition] = Field(min_length=1)

    @property
    def parts(self) -> list[BaseCondition]:
        return self.all

    def in_words(self, *, is_denied: bool = False) -> str:
        return self._joined("or" if is_denied else "and", is_denied)


class AnyOf(Combined):
    any: list[Condition] = Field(min_length=1)

    @property
    def parts(self) -> list[BaseCondition]:
        return self.any

    def in_words(self, *, is_denied: bool = False) -> str:
        return self._joined("and" if is_denied else "or", is_denied)


class Not(Combined):
    not_: Condition = Field(alias="not")

    @property
    def parts(self) -> list[BaseCondition]:
        return [self.not_]

    def in_words(self, *, is_denied: bool = False) -> str:
        return self.not_.in_words(is_denied=not is_denied)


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
