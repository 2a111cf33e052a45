"""The steps of a scenario, as data."""

import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kubefault.errors import unknown_word
from kubefault.faults import Fault, FreezeProcess, KillProcess, known_faults
from kubefault.faults.traps import When
from kubefault.judge.conditions import BaseCondition, Condition, Not
from kubefault.judge.phrases import abridged, on
from kubefault.scenario.aims import aim_of, place_of
from kubefault.scenario.manifests import Manifests, PodPart
from kubefault.scenario.rounds import Round
from kubefault.scenario.traffic import TrafficOptions
from kubefault.schema import (
    Model,
    NodeName,
    ObjectName,
    Seconds,
    Text,
    matching,
    one_of,
    problem,
)

Since = Literal["fault", "step", "start"]

_SECONDS_A_REPLICA = 10


class BaseStep(Model):
    name: Text | None = None
    round: Round | None = None
    """Nobody writes it: a `repeat` sets it."""

    @property
    def label(self) -> str:
        """For progress, reports and errors."""
        return f"{self._heading} ({self.round})" if self.round else self._heading

    @property
    def _heading(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        """A control finds the step's twin in its trial by this."""
        key, value = next((k, v) for k, v in self.plain().items() if k in STEP_KINDS)
        if isinstance(value, dict):
            value = value.get("name") or value.get("to")
        text = self.name or (" ".join(map(str, value)) if key == "kubectl" else str(value))
        first_line = text.strip().partition("\n")[0]
        return f"{key}: {first_line[:70]}{' ...' * (first_line[:70] != text.strip())}"

    @property
    def is_cause(self) -> bool:
        """Whether a violation after it is blamed on it, if a control without it holds."""
        return False

    def allowing_for(self, slowness: float) -> Self:
        """A check stays as it is: the kubelet's timers, which it judges, do not slow down."""
        return self


class Action(BaseStep):
    """Any step but a check."""

    control: bool = True
    node: NodeName = "node1"
    within: Seconds = 120

    @property
    def seconds(self) -> float:
        return self.within

    @property
    def is_cause(self) -> bool:
        return not self.control

    def allowing_for(self, slowness: float) -> Self:
        return self.model_copy(update={"within": self.seconds * slowness})


class PodOptions(Model):
    name: ObjectName
    run: Text = "exec sleep 86400"
    node: NodeName | None = None
    spec: PodPart = Field({})
    container: PodPart = Field({})
    wait: bool = True
    replicas: int | None = Field(None, ge=1, le=1000)

    @property
    def names(self) -> list[str]:
        return [f"{self.name}-{number}" for number in range(self.replicas or 0)] or [self.name]

    @property
    def selection(self) -> dict[str, str]:
        return {"selector": f"app={self.name}"} if self.replicas else {"name": self.name}


class PodStep(Action):
    pod: PodOptions

    @property
    def seconds(self) -> float:
        if "within" in self.model_fields_set:
            return self.within
        return self.within + _SECONDS_A_REPLICA * (len(self.pod.names) - 1)


class ApplyStep(Action):
    apply: Manifests

    @property
    def title(self) -> str:
        objects = ", ".join(f"{m['kind']}/{m['metadata']['name']}" for m in self.apply)
        return f"apply: {self.name or objects}"


class FileOptions(Model):
    to: Annotated[str, matching(r"/.*[^/]", "the absolute path of a file")]
    content: Text
    executable: bool = False


class FileStep(Action):
    file: FileOptions


def _words(arguments: Any) -> Any:
    return shlex.split(arguments) if isinstance(arguments, str) else arguments


class KubectlStep(Action):
    kubectl: Annotated[list[Text], BeforeValidator(_words), Field(min_length=1)]


class ShellStep(Action):
    shell: Text


class TrafficStep(Action):
    traffic: TrafficOptions


class WaitStep(Action):
    wait: Condition
    since: Since = "fault"

    @property
    def title(self) -> str:
        return f"wait: {abridged(self.name or f'until {self.wait}', 150)}"

    @property
    def is_cause(self) -> bool:
        return False


class FaultStep(Action):
    fault: Fault
    setup: bool = False
    when: When | None = None
    undo_after: Seconds | None = None

    @model_validator(mode="after")
    def _can_strike(self) -> Self:
        if self.trap is None:
            if self.undo_after:
                raise problem("`undo_after` goes with `when`; use an `undo` step", "undo_after")
            if why := self.fault.why_it_needs_a_trap:
                raise problem(why)
        elif not (self.trap.process or self.trap.journal):
            raise problem("say whose function it is, with `process` inside `when`", "when")
        elif self.fault.why_it_needs_a_trap and (self.trap.journal or not self.strikes_the_held):
            raise problem(self.fault.why_it_needs_a_trap)
        elif getattr(self.fault, "on_log", None):
            raise problem("give either `on_log` or `when`", "on_log")
        elif self.undo_after and "undo" not in self.fault.scripts():
            raise problem(f"{self.fault.name} has nothing to undo", "undo_after")
        return self

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        """In a file, the fault's parameters stand beside the step's own keys."""
        name = str(data["fault"])
        if name not in known_faults():
            raise problem(unknown_word("fault", name, known_faults()), "fault")
        own = {key: data[key] for key in data if key in cls.model_fields}
        parameters = {key: data[key] for key in data if key not in own}
        return cls.model_validate(own | {"fault": known_faults()[name].model_validate(parameters)})

    @property
    def seconds(self) -> float:
        return self.within if "within" in self.model_fields_set else self.fault.seconds

    @property
    def is_cause(self) -> bool:
        return not (self.setup and self.control)

    @property
    def lasts(self) -> bool:
        """Then only the trial that injected it can prove it, or undo it."""
        return bool(self.when or self.fault.scripts().keys() & {"undo", "witness"})

    @property
    def called(self) -> str:
        return self.name or self.fault.name

    @property
    def runs_on(self) -> str:
        return "node1" if self.fault.runs_on_first_node else self.node

    @property
    def title(self) -> str:
        return self._titled(aim_of(self.fault))

    @property
    def _heading(self) -> str:
        """Not in the title: a Python test may find another pod, path or node in its control."""
        aim = " of ".join(filter(None, [aim_of(self.fault), place_of(self.fault)]))
        return self._titled(aim + on(self.node))

    def _titled(self, aim: str) -> str:
        aimed = "" if self.name else f" {abridged(aim, 100)}".rstrip()
        return super().title + aimed + (f", when {self.trap}" if self.trap else "")

    @property
    def trap(self) -> When | None:
        """`when`, with its process filled in."""
        if self.when is None or self.when.process:
            return self.when
        return self.when.model_copy(update={"process": self.fault.own_process})

    @property
    def strikes_the_held(self) -> bool:
        own = self.fault.own_process
        return own is not None and self.trap is not None and self.trap.process == own

    @property
    def keeps_it_held(self) -> bool:
        """Then the pause is the fault."""
        return self.strikes_the_held and isinstance(self.fault, FreezeProcess)

    @property
    def ends_the_held(self) -> bool:
        return self.fault.reboots or (self.strikes_the_held and isinstance(self.fault, KillProcess))

    def plain(self) -> dict[str, Any]:
        return super().plain() | {"fault": self.fault.name} | self.fault.plain()

    def answers_to(self, name: str) -> bool:
        return name in ("all", self.name, self.fault.name)


class UndoStep(Action):
    undo: str


class CheckStep(BaseStep):
    check: Annotated[Text, Field(min_length=1)]
    eventually: Condition | None = None
    always: Condition | None = None
    never: Condition | None = None
    within: Seconds | None = None
    stable_for: Seconds | None = None
    for_: Seconds | None = Field(None, alias="for")
    since: Since = "fault"
    gaps: Literal["allow"] | None = None
    control: Condition | None = None

    @model_validator(mode="after")
    def _is_one_statement(self) -> Self:
        if [self.eventually, self.always, self.never].count(None) != 2:
            raise problem("a check takes exactly one of eventually, always and never")
        if self.eventually is None:
            if self.for_ is None or self.within or self.stable_for:
                raise problem("always and never take `for`, and neither `within` nor `stable_for`")
        elif self.within is None or self.for_:
            raise problem("eventually takes `within`, and not `for`")
        elif self.stable_for and self.stable_for >= self.within:
            raise problem("`stable_for` must be shorter than `within`", "stable_for")
        return self

    @property
    def condition(self) -> BaseCondition:
        """What should be true."""
        return self.eventually or self.always or Not.model_validate({"not": self.never})

    @property
    def seconds(self) -> float:
        return self.within or self.for_ or 0

    @property
    def expectation(self) -> str:
        if self.eventually is None:
            return f"for {self.seconds:g} s, {self.condition}"
        stable = f" and then for {self.stable_for:g} s" if self.stable_for else ""
        return f"within {self.seconds:g} s{stable}, {self.condition}"


# `fault` comes first, because a fault's parameters may be called `pod`, `wait` or `undo`.
STEP_KINDS: dict[str, type[BaseStep]] = {
    "fault": FaultStep,
    "check": CheckStep,
    "pod": PodStep,
    "apply": ApplyStep,
    "file": FileStep,
    "kubectl": KubectlStep,
    "shell": ShellStep,
    "traffic": TrafficStep,
    "wait": WaitStep,
    "undo": UndoStep,
}


def _by_key(data: Any) -> Any:
    if isinstance(data, dict) and "fault" in data:
        return FaultStep.parse(data)
    return data if isinstance(data, BaseStep) else one_of("step", STEP_KINDS, data)


Step = Annotated[BaseStep, BeforeValidator(_by_key)]
