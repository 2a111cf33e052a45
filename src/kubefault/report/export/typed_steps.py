"""The steps of a bug report: what to do, and what to type. They are numbered as the script's."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import yaml

from kubefault.judge.history import Json
from kubefault.lab.pods import for_version
from kubefault.report.export.bash import command, here_document
from kubefault.report.export.names import FIRST_NODE
from kubefault.report.export.stock import StockLab
from kubefault.report.export.typed_faults import typed_fault, writing
from kubefault.report.export.typed_looks import looks_at, wait_for
from kubefault.report.steps import RanStep
from kubefault.run.actions import manifests_of
from kubefault.scenario.implicit_steps import AssertStep, CommandStep, IdleStep
from kubefault.scenario.scalars import Dumper
from kubefault.scenario.steps import (
    Action,
    ApplyStep,
    CheckStep,
    FaultStep,
    FileStep,
    KubectlStep,
    PodStep,
    ShellStep,
    TrafficStep,
    UndoStep,
    WaitStep,
)

_BEFORE = {"step": "", "fault": " and since any fault", "start": " and since the start"}
_VERDICTS = {"violated": "This failed", "unknown": "This could not be told", "held": "This held"}


@dataclass(frozen=True)
class TypedStep:
    words: str
    commands: str = ""
    takes_the_script: bool = False
    is_left_out_of_the_control: bool = False


class TypedSteps:
    def __init__(self, steps: Sequence[RanStep], stock: StockLab) -> None:
        self._steps, self._layout = steps, stock.public_layout
        self._kubernetes = stock.began.lab["kubernetes"]
        self._clients: dict[str, str] = {}

    def __iter__(self) -> Iterator[TypedStep]:
        numbers: dict[TypedStep, int] = {}
        for number, ran in enumerate(self._steps, 1):
            typed = self._typed(ran)
            if isinstance(step := ran.step, Action):
                node = step.runs_on if isinstance(step, FaultStep) else step.node
                is_elsewhere = node != FIRST_NODE and not isinstance(step, PodStep | WaitStep)
                words = f"on {node}, " * is_elsewhere + typed.words
                typed = replace(typed, words=words, is_left_out_of_the_control=step.is_cause)
            typed = replace(typed, commands=self._with_its_variables(typed.commands))
            if (first := numbers.setdefault(typed, number)) != number and typed.commands:
                typed = replace(typed, words=f"repeat step {first}", commands="")
            yield typed

    def _typed(self, ran: RanStep) -> TypedStep:
        match step := ran.step:
            case PodStep(pod=pod):
                words = f"create {pod.replicas} pods" if pod.replicas else "create the pod"
                ready = command("kubectl", "wait", "--for=condition=Ready", "pod", *pod.names)
                wait = f"\n{ready} --timeout={step.seconds:.0f}s" * pod.wait
                return TypedStep(f"{words} {pod.name}", self._apply(manifests_of(step)) + wait)
            case ApplyStep():
                return TypedStep(step.title.replace(":", "", 1), self._apply(step.apply))
            case FileStep(file=file):
                mode = f"\n{command('chmod', '+x', file.to)}" * file.executable
                return TypedStep(f"write {file.to}", writing(file.to, file.content) + mode)
            case KubectlStep():
                return TypedStep(step.name or "run", shlex.join(["kubectl", *step.kubectl]))
            case ShellStep():
                return TypedStep(step.name or "run", step.shell)
            case CommandStep():
                exports = [command("export", f"{k}={v}") for k, v in step.env.items()]
                return TypedStep("run", "\n".join([*exports, step.command]))
            case IdleStep():
                return TypedStep(f"wait for {step.idle:.1f} s")
            case TrafficStep():
                return self._traffic(step)
            case FaultStep():
                fault = typed_fault(step, self._layout)
                after = f", and undo that after {step.undo_after:g} s" if step.undo_after else ""
                return TypedStep(fault.words + after, fault.commands, not fault.commands)
            case UndoStep():
                return self._undo(ran, step)
            case WaitStep():
                return TypedStep(
                    f"wait until {step.wait}", wait_for(step.wait) or self._looks(step)
                )
            case CheckStep():
                words = f"{expectation(step)}. {_VERDICTS.get(ran.state, 'This was cut short')}"
                return TypedStep(f"check that {words}", self._looks(step))
            case AssertStep():
                return TypedStep(f"the test's {step.check}: {ran.detail}")
        return TypedStep(ran.title, takes_the_script=True)

    def _apply(self, manifests: list[Json]) -> str:
        adapted = [for_version(manifest, self._kubernetes) for manifest in manifests]
        text = yaml.dump_all(
            adapted, Dumper=Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True,
            width=10**6,
        )  # fmt: skip
        return f"kubectl apply -f - {here_document(text)}"

    def _looks(self, step: WaitStep | CheckStep) -> str:
        condition = step.wait if isinstance(step, WaitStep) else step.condition
        return looks_at(condition, self._layout, self._clients)

    def _traffic(self, step: TrafficStep) -> TypedStep:
        options, to = step.traffic, step.traffic.destination
        target = to.asked if to.protocol == "dns" else f"{to.host}:{to.port}{to.asked}"
        words = f"send {options.rate:g} {to.protocol.upper()} requests a second for {target}"
        words += f", from {options.from_}" * bool(options.from_) + f" ({options.name})"
        if to.protocol != "http" or options.from_ or step.node != FIRST_NODE:
            return TypedStep(words, takes_the_script=True)
        file = self._clients[options.name] = f"/tmp/{options.name}.errors"
        ask = f'curl -fsS -o /dev/null -m {options.timeout:g} "http://$ip"'
        ask += shlex.quote(f":{to.port}{to.asked}")
        loop = f"while sleep {1 / options.rate:g}; do {ask}; done 2>{file} &"
        return TypedStep(words, f"ip={self._address_of(to.host)}\n{loop}")

    def _address_of(self, host: str) -> str:
        """Of a Service, a pod or a node, in that order."""
        if re.fullmatch(r"[\d.]+", host):
            return host
        name, namespace, *_ = [*host.split("."), "default"]
        which = f"-n {namespace} --field-selector metadata.name={name}"
        first = r"grep -Eom1 '\b([0-9]+\.){3}[0-9]+\b' | head -1"
        return f"$(kubectl get services,pods,nodes {which} -o wide | {first})"

    def _undo(self, ran: RanStep, step: UndoStep) -> TypedStep:
        lasting: dict[int, FaultStep] = {}
        for earlier in self._steps[: ran.index]:
            if isinstance(done := earlier.step, FaultStep) and "undo" in done.fault.scripts():
                lasting[earlier.index + 1] = done
            elif isinstance(done, UndoStep):
                lasting = {n: f for n, f in lasting.items() if not f.answers_to(done.undo)}
        undone = {n: f for n, f in reversed(lasting.items()) if f.answers_to(step.undo)}
        lines = [
            undo and f"# on {fault.runs_on}\n" * (fault.runs_on != FIRST_NODE) + undo
            for fault in undone.values()
            for undo in [typed_fault(fault, self._layout).undo]
        ]
        words = "undo " + (" and ".join(f"step {number}" for number in undone) or step.undo)
        return TypedStep(words, "\n".join(lines) * all(lines), not all(lines))

    def _with_its_variables(self, script: str) -> str:
        """A script on a lab's node is given these."""
        used = set(re.findall(r"\$\{?(\w+)", script))
        given = [
            f"{name}={value}" for name, value in self._layout.environment.items() if name in used
        ]
        return "\n".join([*(command("export", each) for each in given), script.strip("\n")])


def expectation(check: CheckStep) -> str:
    if check.eventually is not None:
        stays = f", and stays so for {check.stable_for:g} s" if check.stable_for else ""
        return f"within {check.seconds:g} s, {check.eventually}{stays}"
    span = f"for {check.seconds:g} s{_BEFORE[check.since]}"
    if check.always is not None:
        return f"{span}, {check.always}"
    return f"{span}, it never happens that {check.never}"
