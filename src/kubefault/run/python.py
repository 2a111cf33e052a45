"""The `lab` fixture. Its calls record the same steps as YAML, so they can be replayed."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kubefault.errors import InvalidInput, StepFailed
from kubefault.faults import Fault
from kubefault.judge.conditions import selection_of
from kubefault.judge.history import Checked, Leftover
from kubefault.node.channel import Completed
from kubefault.node.node import Node
from kubefault.record.observer import ALWAYS_WATCHED
from kubefault.run.take import Take
from kubefault.scenario.charts import HelmStep, as_apply_step
from kubefault.scenario.implicit_steps import CommandStep
from kubefault.scenario.manifest_files import with_files_read
from kubefault.scenario.model import misfit
from kubefault.scenario.steps import ApplyStep, BaseStep, CheckStep, FaultStep, PodStep, Since, Step
from kubefault.schema import first_problem

Condition = Mapping[str, Any]
Duration = float | str
MappingOrPath = Mapping[str, Any] | str | Path

_STEP: TypeAdapter[BaseStep] = TypeAdapter(Step)


@dataclass(frozen=True)
class Pod:
    """Its methods return conditions. Comparisons are `is_`, `matches`, `at_least`, `at_most`."""

    name: str
    selection: str | Mapping[str, str]

    def copies(self, **comparison: object) -> Condition:
        return {"copies": self.selection, **comparison}

    def field(self, path: str, **comparison: object) -> Condition:
        return {"object": self.selection, "field": path, **comparison}

    def same_containers(self) -> Condition:
        return {"same_containers": self.selection}

    def gone(self) -> Condition:
        return {"gone": self.selection}


@dataclass(frozen=True)
class Client:
    name: str

    def requests(self, **limits: object) -> Condition:
        """The limits are `failed` and `outage`."""
        return {"requests": self.name, **limits}


class Lab:
    """`options` are the keys of the YAML step of the same name."""

    def __init__(self, take: Callable[[], Take], folder: Path) -> None:
        self._take, self._folder = take, folder

    def node(self, name: str = "node1") -> Node:
        return RecordedNode(self._take, self._take().trial.cluster.node(name))

    def pod(self, name: str, *, control: bool = True, **options: object) -> Pod:
        """With `replicas`, its conditions are about all of them."""
        step = _parse({"pod": {"name": name, **options}, "control": control})
        assert isinstance(step, PodStep)
        self._perform(step)
        return Pod(name, step.pod.selection if step.pod.replicas else name)

    def apply(self, manifest: MappingOrPath | Sequence[MappingOrPath], **options: object) -> None:
        self._perform({"apply": with_files_read(manifest, self._folder), **options})

    def helm(self, chart: str | Path, *, name: str, **options: object) -> None:
        """`options` are the other keys of `helm:`, and `within` and `control`."""
        own = {key: options.pop(key) for key in ("within", "control") if key in options}
        with _plainly_refused():
            step = HelmStep.model_validate(
                {"helm": {"chart": chart, "name": name, **options}, **own}
            )
        applied = [s.apply for s in self._take().asked if isinstance(s, ApplyStep)]
        self._perform(as_apply_step(step, self._folder, applied))

    def kubectl(self, arguments: str | list[str], **options: object) -> str:
        return self._perform({"kubectl": arguments, **options}).stdout

    def shell(self, script: str, **options: object) -> str:
        return self._perform({"shell": script, **options}).stdout

    def traffic(self, name: str, *, node: str = "node1", **options: object) -> Client:
        """`from_` is the key `from`."""
        self._perform({"traffic": {"name": name, **options}, "node": node})
        return Client(name)

    def wait(self, condition: Condition, *, seconds: Duration = 120, **options: object) -> None:
        self._perform({"wait": condition, "within": seconds, **options})

    def inject(self, fault: Fault, **options: object) -> None:
        """Raises unless the fault landed, or with `when`, unless its trap is set."""
        with _plainly_refused():
            step = FaultStep.model_validate({"fault": fault, **options})
        self._perform(step)

    def undo(self, name: str = "all") -> None:
        self._perform({"undo": name})

    def check(
        self,
        name: str,
        *,
        seconds: Duration,
        eventually: Condition | None = None,
        always: Condition | None = None,
        never: Condition | None = None,
        since: Since | None = None,
        **options: object,
    ) -> bool:
        """Whether it held. A violation does not raise: it is judged when the test ends."""
        statement = {"eventually": eventually, "always": always, "never": never}
        limit = "for" if eventually is None else "within"
        step = _parse({"check": name, **statement, limit: seconds, **options})
        assert isinstance(step, CheckStep)
        if eventually is None and not _is_on_record(step):
            if since not in (None, "step"):
                raise InvalidInput(f"{name}: in Python this can be observed only since='step'")
            since = "step"
        self._perform(step.plain() | {"since": since or "fault"})
        checks = self._take().history.of(Checked)
        return any(check.name == name and check.verdict == "held" for check in checks)

    def leftovers(self) -> list[Leftover]:
        """What no live container accounts for, once normal cleanup has had its time."""
        trial = self._take().trial
        with trial.recording_trouble("lab.leftovers()"):
            if (census := trial.left_behind()).error:
                raise StepFailed(census.error)
        return census.found

    def _perform(self, data: Mapping[str, object] | BaseStep) -> Completed:
        step, take = _parse(data), self._take()
        if why := misfit(step, take.asked):
            raise InvalidInput(why)
        return take.perform_after_a_pause(step)


class RecordedNode(Node):
    """Each command is a step, so it is in the history, the control and the export."""

    def __init__(self, take: Callable[[], Take], node: Node) -> None:
        name = node.name
        super().__init__(name, lambda: take().trial.cluster.node(name).channel(), node.layout)
        self._take = take

    def run(
        self, script: str, *, seconds: float = 60, env: Mapping[str, str] | None = None
    ) -> Completed:
        step = CommandStep(command=script, node=self.name, within=seconds, env=dict(env or {}))
        return self._take().perform_after_a_pause(step)

    def write(self, path: str, text: str) -> None:
        self.must(f"printf %s {shlex.quote(text)} > {shlex.quote(path)}")


def _parse(data: Mapping[str, object] | BaseStep) -> BaseStep:
    with _plainly_refused():
        return _STEP.validate_python(data)


@contextmanager
def _plainly_refused() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InvalidInput(first_problem(error)[1]) from None


def _is_on_record(check: CheckStep) -> bool:
    """Whether the history holds the check's past, although nobody knew that it was coming."""
    for leaf in check.condition.leaves():
        named = selection_of(leaf)
        if leaf.is_sampled_on_demand or (named and named.kind not in ALWAYS_WATCHED):
            return False
    return True
