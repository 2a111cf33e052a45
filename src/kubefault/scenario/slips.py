"""Mistakes that are well formed, and that would otherwise take a run to find."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from kubefault.faults.paths import NodePath
from kubefault.faults.storage import WriteFile
from kubefault.judge.conditions import Not, ShellCondition
from kubefault.judge.selection import Selection
from kubefault.scenario.known_pods import may_bring_pods, may_make_other_pods, pods_of, workloads_of
from kubefault.scenario.model import Scenario
from kubefault.scenario.parts import Part, parts_of
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.steps import (
    ApplyStep,
    BaseStep,
    CheckStep,
    FaultStep,
    FileStep,
    PodStep,
    TrafficStep,
    UndoStep,
    WaitStep,
)
from kubefault.scenario.yaml_source import Location
from kubefault.schema import Model, NodeName

_GLOB = re.compile(r"[*?]|\[[^/]+\]")


@dataclass(frozen=True)
class Slip:
    """If it `is_fatal`, no run of the scenario can pass."""

    location: Location
    message: str
    is_fatal: bool


def slips_of(scenario: Scenario, project: NodeSetup | None) -> Iterator[Slip]:
    """With no word of the `project`'s set-up, any pod might come from there."""
    steps = scenario.steps
    search = _Search(scenario, project)
    for index, step in enumerate(steps):
        may_not_run = bool(step.round and step.round.until and step.round.number > 1)
        for slip in search.slips_in(step, steps[:index]):
            # A check's `control` is looked at only after a violation.
            is_spared = may_not_run or slip.location[0] == "control"
            yield _below(("steps", index), slip, is_spared)
    for index, bug in enumerate(scenario.reproduces):
        for slip in search.slips_in(bug, steps):
            yield _below(("reproduces", index), slip, is_spared=True)


def _below(location: Location, slip: Slip, is_spared: bool) -> Slip:
    is_fatal = slip.is_fatal and not is_spared
    return replace(slip, location=(*location, *slip.location), is_fatal=is_fatal)


class _Search:
    def __init__(self, scenario: Scenario, project: NodeSetup | None) -> None:
        self._nodes, self._steps = scenario.lab.nodes, scenario.steps
        self._knows_the_project = project is not None
        self._starts_with_pods = any(map(may_bring_pods, filter(None, [scenario.lab, project])))

    def slips_in(self, model: Model, earlier: Sequence[BaseStep]) -> Iterator[Slip]:
        for part in parts_of(model):
            value = part.value
            if part.is_declared(NodeName):
                yield from self._of_node(value, part, is_fatal=_needs_its_node(model, part))
            elif part.is_declared(NodePath) and isinstance(value, str):
                yield from _of_path(part, earlier)
            elif isinstance(value, Selection) and value.kind == "node" and value.name:
                yield from self._of_node(value.name, part, is_fatal=False)
            elif isinstance(value, Selection) and value.kind == "pod":
                yield from self._of_pod(part, model, earlier)
                yield from _of_a_workloads_pods(part, model, earlier)

    def _of_node(self, name: str, part: Part, *, is_fatal: bool) -> Iterator[Slip]:
        if (found := re.fullmatch(r"node(\d+)", name)) and int(found[1]) > self._nodes:
            has = "one node" if self._nodes == 1 else f"{self._nodes} nodes"
            advice = f"ask for more with `lab: {{nodes: {found[1]}}}`"
            yield Slip(part.location, f"there is no {name}: the lab has {has}; {advice}", is_fatal)

    def _of_pod(self, part: Part, model: Model, earlier: Sequence[BaseStep]) -> Iterator[Slip]:
        wanted: Selection = part.value
        if wanted.namespace != "default" or self._starts_with_pods:
            return
        # These include the step itself, which may make the pod that it names.
        so_far = self._steps[: len(earlier) + 1]
        if any(map(wanted.covers, pods_of(so_far))):
            return
        if any(may_make_other_pods(step) for step in earlier) or _a_script_names(wanted, so_far):
            return
        if not isinstance(model, FaultStep) and any(map(may_make_other_pods, so_far[-1:])):
            return
        is_fatal = self._knows_the_project and _needs_its_pod(model, part)
        yield Slip(part.location, self._why_absent(wanted), is_fatal)

    def _why_absent(self, wanted: Selection) -> str:
        pods = pods_of(self._steps)
        if any(map(wanted.covers, pods)):
            return f"{wanted} does not exist yet: a later step creates it"
        word, known = wanted.name, [pod["metadata"] for pod in pods]
        if namespaces := [metadata["namespace"] for metadata in known if metadata["name"] == word]:
            return f"{wanted} is not in the default namespace; add `namespace: {namespaces[0]}`"
        names = [metadata["name"] for metadata in known]
        labels = [f"{k}={v}" for metadata in known for k, v in metadata["labels"].items()]
        nearest = get_close_matches(word or wanted.selector or "", names if word else labels, n=1)
        hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
        return f"no step creates {'' if word else 'a '}{wanted}{hint}"


def _of_a_workloads_pods(part: Part, model: Model, earlier: Sequence[BaseStep]) -> Iterator[Slip]:
    wanted: Selection = part.value
    may_be_scaled = any(may_make_other_pods(s) for s in earlier if not isinstance(s, ApplyStep))
    if may_be_scaled or any(map(wanted.covers, pods_of(earlier))):
        return
    if not (covered := [each for each in workloads_of(earlier) if wanted.covers(each.pod)]):
        return
    kind, metadata, replicas = covered[-1].kind, covered[-1].pod["metadata"], covered[-1].replicas
    # A controller adds labels of its own, by which a selector can tell its pods apart.
    takes_them_all = wanted.label_keys <= metadata["labels"].keys()
    if wanted.name:
        labels = ",".join(f"{key}={value}" for key, value in metadata["labels"].items())
        why = f"{wanted.name} is a {kind}, not a pod; name its pods as `{{selector: '{labels}'}}`"
        yield Slip(part.location, why, is_fatal=False)
    elif replicas > 1 and isinstance(model, FaultStep) and takes_them_all:
        why = f"a fault takes one pod, and the {kind} {metadata['name']} has {replicas}"
        by_name = f"name one, such as {metadata['name']}-0"
        advice = by_name if kind == "StatefulSet" else "give one a label of its own first"
        yield Slip(part.location, f"{why}; {advice}", is_fatal=False)


def _needs_its_node(model: Model, part: Part) -> bool:
    """A pod that is not waited for may be meant to stay Pending."""
    if isinstance(model, PodStep):
        is_overruled = part.owner is model and model.pod.node is not None
        is_placed_by_hand = bool(model.pod.spec.keys() & {"nodeName", "nodeSelector"})
        return model.pod.wait and not (is_overruled or is_placed_by_hand)
    return not (part.owner is model and isinstance(model, ApplyStep | WaitStep | UndoStep))


def _needs_its_pod(model: Model, part: Part) -> bool:
    """Under `all` or `any`, another part may decide."""
    if not isinstance(model, CheckStep | WaitStep):
        return isinstance(model, FaultStep | TrafficStep)
    condition = model.condition if isinstance(model, CheckStep) else model.wait
    while isinstance(condition, Not):
        condition = condition.not_
    return condition is part.owner


def _a_script_names(wanted: Selection, steps: Sequence[BaseStep]) -> bool:
    """A condition's script is meant to ask, but nothing keeps it from making a pod."""
    word = wanted.name or (wanted.selector or "").rpartition("=")[2]
    values = (part.value for step in steps for part in parts_of(step))
    return any(isinstance(value, ShellCondition) and word in value.shell for value in values)


def _of_path(part: Part, earlier: Sequence[BaseStep]) -> Iterator[Slip]:
    path: str = part.value
    patterns = [name for name in path.split("/") if _GLOB.search(name)]
    if not patterns or any(isinstance(s, FileStep) and s.file.to == path for s in earlier):
        return
    # A file can have such a name, if the fault or an earlier step gives it one.
    is_written = isinstance(part.owner, WriteFile) and part.owner.how == "write"
    told = "\n".join(str(step.plain()) for step in earlier)
    is_fatal = not is_written and any("*" in name and name not in told for name in patterns)
    message = f"{path} is taken literally, and {patterns[0]!r} is not expanded"
    yield Slip(part.location, f"{message}; give one path, or use `fault: shell`", is_fatal)
