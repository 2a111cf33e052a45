"""`reproduce.sh`: the steps that ran, up to the last check that failed, as plain bash."""

import math
from collections.abc import Iterator
from pathlib import Path

import yaml

from kubefault.errors import InvalidInput
from kubefault.faults.base import Target
from kubefault.judge.conditions import BaseCondition, Gone, ObjectIs, SameContainers, selection_of
from kubefault.judge.history import Began, FaultBegan, History, Json
from kubefault.judge.selection import Selection
from kubefault.lab.pods import for_version
from kubefault.report.export.bash import code, command, comment, here_document, identifier, pruned
from kubefault.report.export.conditions import ConditionWriter, objects
from kubefault.report.export.faults import fault_body
from kubefault.report.export.settings import StockNode
from kubefault.report.export.templates import render
from kubefault.report.results import Result
from kubefault.report.steps import RanStep, steps_of
from kubefault.run.actions import manifest_of, readiness_of
from kubefault.scenario.steps import (
    Action,
    ApplyStep,
    CheckStep,
    FaultStep,
    FileStep,
    KubectlStep,
    PodStep,
    ShellStep,
    UndoStep,
    WaitStep,
)

_SHELL = Path(__file__).with_name("shell")


def steps_that_matter(history: History) -> list[RanStep]:
    steps = steps_of(history)
    return steps[: max(ran.index for ran in steps if ran.state == "violated") + 1]


def reproducer(history: History, result: Result) -> str:
    [began] = history.of(Began)
    node = StockNode(began.lab["distro"])
    setup = list(node.setup(began.settings or {}))
    if setup and all(fault.setup for fault in history.of(FaultBegan)):
        setup = ["# Here the settings are the fault.", "if ! $CONTROL; then", *setup, "fi"]
    writer = _Writer(history, node, began.lab["kubernetes"])
    phases = writer.phases(setup)
    conditions = writer.conditions.functions
    entry = "start_phase" if phases[1:] else "start"
    user = "\n".join([entry, "conclude", *phases, node.discovery, *conditions.values()])
    libraries = ["run.sh", *["phases.sh"] * bool(phases[1:]), "conditions.sh"]
    return render(
        "reproduce.sh",
        result=result,
        lab=began.lab,
        settings_are_known=began.settings is not None,
        is_snap=node.is_snap,
        phases=phases,
        conditions=conditions,
        faults=writer.faults,
        discovery=node.discovery,
        library=pruned("\n".join((_SHELL / name).read_text() for name in libraries), user),
    )


class _Writer:
    def __init__(self, history: History, node: StockNode, kubernetes: str) -> None:
        self._steps = steps_that_matter(history)
        self._injected = {fault.index: fault for fault in history.of(FaultBegan)}
        self._layout, self._kubernetes = node.layout, kubernetes
        self.conditions = ConditionWriter(node.layout)
        self.faults: dict[str, str] = {}

        faults = [ran for ran in self._steps if isinstance(ran.step, FaultStep)]
        real = [ran for ran in faults if isinstance(ran.step, FaultStep) and not ran.step.setup]
        self._reboots = [
            ran.index
            for ran in faults
            if isinstance(ran.step, FaultStep) and ran.step.fault.reboots
        ]
        self._opener = next((ran.index for ran in real + faults), len(self._steps))
        self._checks = {
            ran.index: (ran.step, self._define(ran, ran.step.check, ran.step.condition))
            for ran in self._steps
            if isinstance(ran.step, CheckStep)
        }

    def phases(self, setup: list[str]) -> list[str]:
        """Each but the last ends with a reboot."""
        if setup and self._reboots:
            setup = [*setup, "sync"]
        phases = [["\n".join(setup), "\n".join(self._open_window("start", 0))]]
        for ran in self._steps:
            phases[-1].append(self._paragraph(ran))
            if ran.index in self._reboots:
                phases.append([])
        return ["\n\n".join(filter(None, paragraphs)) for paragraphs in phases]

    def _paragraph(self, ran: RanStep) -> str:
        lines = [command("say", f"{ran.index + 1}. {ran.title}")]
        if ran.index == self._opener:
            lines += [*self._baseline(self._checks), "mark fault"]
            lines += self._open_window("fault", ran.index)
        own = list(self._lines(ran))
        is_left_out = isinstance(ran.step, Action) and not ran.step.control
        if is_left_out and ran.index not in self._reboots:
            own = ["if ! $CONTROL; then", *own, "fi"]
        return "\n".join([*lines, *own])

    def _lines(self, ran: RanStep) -> Iterator[str]:
        match step := ran.step:
            case PodStep():
                yield self._apply(ran, step, [manifest_of(step)])
                if step.pod.wait:
                    yield from self._wait(ran, f"{step.pod.name} ready", readiness_of(step))
            case ApplyStep():
                yield self._apply(ran, step, step.apply)
            case FileStep():
                mode = 755 if step.file.executable else 644
                content = here_document(step.file.content)
                yield f"{command('write_file', step.file.to, mode)} {content}"
            case KubectlStep():
                yield command("run", step.within, "kubectl", *step.kubectl)
            case ShellStep():
                yield command("run", step.within, "bash", "-ec", step.shell)
            case WaitStep():
                yield from self._wait(ran, f"step {ran.index + 1} due", step)
            case FaultStep():
                yield self._inject(ran, step)
            case UndoStep():
                yield from self._undo(ran, step)
            case CheckStep():
                yield from self._check(ran, step)
            case _:
                raise InvalidInput(f"step {ran.index + 1} ({ran.title}) has no shell form here")

    def _apply(self, ran: RanStep, step: Action, manifests: list[Json]) -> str:
        adapted = [for_version(manifest, self._kubernetes) for manifest in manifests]
        text = yaml.safe_dump_all(adapted, sort_keys=False, width=10**6, allow_unicode=True)
        return f"apply step-{ran.index + 1} {math.ceil(step.within)} {here_document(text)}"

    def _wait(self, ran: RanStep, title: str, step: WaitStep) -> Iterator[str]:
        yield from self._own_window(ran, step.since)
        yield command("await", math.ceil(step.within), self._define(ran, title, step.wait))

    def _inject(self, ran: RanStep, step: FaultStep) -> str:
        body = fault_body(self._injected[ran.index])
        known = (name for name, other in self.faults.items() if other == body)
        name = next(known, None) or identifier(f"fault {step.fault.name}", self.faults)
        self.faults[name] = body
        target = Target(
            self._layout, lambda pods: code(f"$({command('uid_on_node', objects(pods))})")
        )
        variables = [f"{key}={value}" for key, value in step.fault.environment(target).items()]
        idle = "same" if step.setup and step.control else math.ceil(ran.ended - ran.began)
        verb: list[object] = ["inject"]
        if step.fault.reboots:
            verb = ["reboot_into", self._reboots.index(ran.index) + 2]
        return command(*verb, ran.index + 1, name, idle, *variables)

    def _undo(self, ran: RanStep, step: UndoStep) -> Iterator[str]:
        for earlier in reversed(self._steps[: ran.index]):
            if isinstance(earlier.step, FaultStep) and earlier.step.answers_to(step.undo):
                if (fault := earlier.step.fault).reboots and "undo" in fault.scripts():
                    raise InvalidInput(
                        f"step {ran.index + 1}: undoing {fault.name} has no shell form"
                    )
                yield f"undo {earlier.index + 1} || cannot_tell 'the undo failed'"

    def _check(self, ran: RanStep, step: CheckStep) -> Iterator[str]:
        _, condition = self._checks[ran.index]
        seconds = math.ceil(step.seconds)
        if ran.index < self._opener:
            yield from self._baseline({ran.index: self._checks[ran.index]})
        yield from self._own_window(ran, step.since)
        if step.eventually:
            how: list[object] = ["eventually", condition, seconds, math.ceil(step.stable_for or 0)]
        else:
            how = ["always", condition, seconds]
        check = ["check", step.check, "bug" if ran.state == "violated" else "sound"]
        if step.control is None:
            yield command(*check, *how)
        else:
            instead = self._define(ran, f"{step.check} in the control", step.control)
            yield comment(
                "This is about how the kubelet answers the fault, so the control differs."
            )
            yield f"if $CONTROL; then {command(*check, 'eventually', instead, seconds, 0)}"
            yield f"else {command(*check, *how)}; fi"

    def _define(self, ran: RanStep, title: str, condition: BaseCondition) -> str:
        since = ran.step.since if isinstance(ran.step, CheckStep | WaitStep) else "fault"
        return self.conditions.define(title, condition, self._window(ran, since))

    def _window(self, ran: RanStep, since: str) -> str:
        """Before any fault, `since: fault` is the step itself."""
        is_open = since == "start" or (since == "fault" and self._opener < ran.index)
        return since if is_open else f"step{ran.index + 1}"

    def _own_window(self, ran: RanStep, since: str) -> Iterator[str]:
        window = self._window(ran, since)
        if window.startswith("step") and not isinstance(ran.step, PodStep):
            yield f"mark {window}"

    def _open_window(self, since: str, index: int) -> Iterator[str]:
        for ran in self._steps[index:]:
            if ran.index in self._checks:
                step, condition = self._checks[ran.index]
                if not step.eventually and self._window(ran, step.since) == since:
                    yield "$CONTROL || " * bool(step.control) + f"watch_from_now {condition}"

    def _baseline(self, checks: dict[int, tuple[CheckStep, str]]) -> Iterator[str]:
        """While the API still knows them, note which pods the checks are about."""
        named: dict[Selection, bool] = {}
        for leaf in (leaf for step, _ in checks.values() for leaf in step.condition.leaves()):
            if (pods := selection_of(leaf)) and not isinstance(leaf, ObjectIs | Gone):
                named[pods] = named.get(pods, False) or isinstance(leaf, SameContainers)
        for pods, compared in named.items():
            yield command("note_containers" if compared else "remember", objects(pods))
