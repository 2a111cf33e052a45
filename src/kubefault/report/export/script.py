"""`reproduce.sh`: the steps that ran, up to the last check, as plain bash."""

import math
import shlex
from collections.abc import Iterator

import yaml

from kubefault.errors import InvalidInput
from kubefault.faults import CutNetwork, StepClock
from kubefault.faults.base import Target
from kubefault.judge.history import Began, FaultBegan, History, Json
from kubefault.judge.proofs import first_cause, violated_checks
from kubefault.judge.selection import Selection
from kubefault.lab.pods import for_version
from kubefault.report.export.bash import code, command, comment, here_document, identifier
from kubefault.report.export.bug import Bug, steps_that_matter
from kubefault.report.export.checks import CheckWriter
from kubefault.report.export.conditions import ConditionWriter
from kubefault.report.export.faults import fault_body
from kubefault.report.export.library import Library
from kubefault.report.export.names import FIRST_NODE, objects, on, pod_path_on, with_real_names
from kubefault.report.export.rounds import stoppable
from kubefault.report.export.setup import Setup
from kubefault.report.export.stock import StockLab
from kubefault.report.export.templates import render
from kubefault.report.export.traps import seconds_held, trap_lines, wait_for_strike
from kubefault.report.export.windows import START, window_at
from kubefault.report.steps import RanStep
from kubefault.run.actions import manifests_of
from kubefault.run.results import AttemptResult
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


def reproducer(
    history: History,
    result: AttemptResult,
    control: History | None = None,
    setup: Setup | None = None,
) -> str:
    """`setup` is needed where the lab's set-up steps have inputs."""
    [began] = history.of(Began)
    stock, control = StockLab.of(history), control or History()
    setup = setup or Setup(stock, {})
    live = setup.on_a_live_node()
    setup_is_the_fault = bool(live.lines) and first_cause(history) is None
    first = ["set_up"] * bool(live.lines)
    if setup_is_the_fault:
        why = "# Here the set-up is the fault."
        first = [why, "if $CONTROL; then ensure_not_set_up; else set_up; fi"]
    bug = Bug.of(history, control, result)
    writer = _Writer(history, control, bug, stock)
    phases = writer.phases(first)
    conditions = writer.conditions.functions
    follows = [command("follow", each) for each in sorted(writer.conditions.followed)]
    entry = "start_phase" if phases[1:] else "start"
    uses = [entry, "conclude", *phases, *follows, stock.discovery, *conditions.values()]
    uses += live.uses
    return render(
        "reproduce.sh",
        result=result,
        lab=began.lab,
        settings_are_known=began.settings is not None,
        stock=stock,
        setup=live,
        setup_is_the_fault=setup_is_the_fault,
        is_known_bug=bug.is_known,
        signature=writer.checks.signature,
        phases=phases,
        conditions=conditions,
        follows=follows,
        faults=writer.faults,
        library=Library.for_use_by("\n".join(uses), stock.nodes),
    )


class _Writer:
    def __init__(self, history: History, control: History, bug: Bug, stock: StockLab) -> None:
        self._steps = steps_that_matter(history)
        self._injected = {fault.index: fault for fault in history.of(FaultBegan)}
        self._layout, self._kubernetes = stock.layout, stock.began.lab["kubernetes"]
        self.conditions = ConditionWriter(stock, history)
        self.checks = CheckWriter(self._steps, self.conditions, bug, history, control)
        self.faults: dict[str, str] = {}
        self._undone_in_their_rounds: set[int] = set()
        failed = violated_checks(history)
        self._last_failure = max(
            ran.index
            for ran in self._steps
            if isinstance(ran.step, CheckStep | AssertStep) and ran.step.check in failed
        )
        self._history = history
        self._traps = [
            r.index for r in self._steps if isinstance(r.step, FaultStep) and r.step.when
        ]
        # By the step at which the node that runs the script goes down, the step that says so.
        self._reboots = {
            wait_for_strike(ran, step, self._steps, history) if step.when else ran.index: ran
            for ran in self._steps
            if isinstance(step := ran.step, FaultStep) and _ends_the_script(step)
        }

    def phases(self, setup: list[str]) -> list[str]:
        """Each but the last ends with a reboot of the node that the script runs on."""
        opening = ["follow_named_objects", *self.checks.opening(START)]
        phases = [["\n".join(setup), "\n".join(opening)]]
        kept = [
            r.step for r in self._steps if isinstance(r.step, FaultStep) and not r.step.is_cause
        ]
        # Any later step may be the one that proves such a fault.
        control_goes_on = any("witness" in step.fault.scripts() for step in kept)
        for ran in self._steps:
            if ran.index == self._last_failure + 1 and not control_goes_on:
                why = comment("What follows only tells this bug from another failure.")
                phases[-1].append(f"{why}\nif $CONTROL; then return; fi")
            otherwise = f"steps_{len(phases) + 1}" if ran.index in self._reboots else ""
            phases[-1].append(stoppable(self._paragraph(ran), ran, self._steps, otherwise))
            if ran.index in self._reboots:
                phases.append([])
        if self._traps and not any(isinstance(ran.step, AssertStep) for ran in self._steps):
            phases[-1].append("ensure_strikes_were_seen")
        return ["\n\n".join(filter(None, paragraphs)) or ":" for paragraphs in phases]

    def _paragraph(self, ran: RanStep) -> str:
        title = command("say", f"{ran.index + 1}. {ran.title}")
        own = [*self._actions(ran), *self.checks.of_step[ran.index], *self._reboot(ran.index)]
        if isinstance(ran.step, Action) and not (ran.step.control or _has_own_stand_in(ran.step)):
            own = [f"if $CONTROL; then sleep {_seconds(ran)}; else", *(own or [":"]), "fi"]
        settle = ["settle_traps"] * any(index < ran.index for index in self._traps)
        return "\n".join([title, *settle, *self.checks.opening(window_at(ran.index)), *own])

    def _actions(self, ran: RanStep) -> Iterator[str]:
        match step := ran.step:
            case PodStep():
                yield self._apply(ran, step, manifests_of(step))
            case ApplyStep():
                yield self._apply(ran, step, step.apply)
            case FileStep():
                mode = 755 if step.file.executable else 644
                write = [*on(step.node), "write_file", with_real_names(step.file.to), mode]
                yield f"{self._installing('steps', *write)} {here_document(step.file.content)}"
            case KubectlStep():
                script = shlex.join(["kubectl", *step.kubectl])
                yield command(*on(step.node), "run", step.within, with_real_names(script))
            case ShellStep():
                run = [*on(step.node), "run", step.within, with_real_names(step.shell)]
                yield self._installing("steps", *run)
            case CommandStep():
                words = [step.command, *(f"{name}={value}" for name, value in step.env.items())]
                yield command(*on(step.node), "attempt", step.within, *map(with_real_names, words))
            case TrafficStep(traffic=options):
                uid = _uid_on_node(options.from_) if options.from_ else ""
                if options.from_:
                    self.conditions.followed.add(senders := objects(options.from_))
                    yield command("note_senders", options.name, senders)
                settings = [f"{k}={with_real_names(v)}" for k, v in options.environment.items()]
                start = ["start_traffic", options.name, math.ceil(step.within), uid]
                yield command(*on(step.node), *start, *settings)
            case IdleStep():
                yield f"sleep {step.idle:.1f}"
            case FaultStep():
                yield from self._inject(ran, step)
            case UndoStep():
                yield from self._undo(ran, step)
            case WaitStep() | CheckStep() | AssertStep():
                pass
            case _:
                raise InvalidInput(f"step {ran.index + 1} ({ran.title}) has no shell form here")

    def _installing(self, owner: str, *words: object) -> str:
        return command(*["installing", owner] * self.conditions.counts_installs, *words)

    def _apply(self, ran: RanStep, step: Action, manifests: list[Json]) -> str:
        adapted = [for_version(manifest, self._kubernetes) for manifest in manifests]
        text = yaml.dump_all(
            adapted, Dumper=Dumper, sort_keys=False, width=10**6, allow_unicode=True
        )
        return f"apply step-{ran.index + 1} {math.ceil(step.seconds)} {here_document(text)}"

    def _inject(self, ran: RanStep, step: FaultStep) -> Iterator[str]:
        cuts_off = isinstance(step.fault, CutNetwork) and step.fault.peer == "nodes"
        if cuts_off and step.node != FIRST_NODE:
            raise InvalidInput(
                f"step {ran.index + 1}: {step.fault.name} on {step.node} has no shell form: "
                f"the script runs on {FIRST_NODE} and could not reach {step.node} to undo it"
            )
        lines = ["$CONTROL || " * step.is_cause + ': >"$SEEN/clock-stepped"']
        lines *= isinstance(step.fault, StepClock)
        if not _ends_the_script(step):
            verb = "reboot_and_wait" if step.fault.reboots else "inject"
            words = [*on(step.runs_on), verb, *self._fault_words(ran, step)]
            lines.append(self._installing(f"fault.{ran.index + 1}", *words))
        yield from trap_lines(ran.index + 1, step, self._layout, lines) if step.when else lines

    def _reboot(self, index: int) -> Iterator[str]:
        if (ran := self._reboots.get(index)) and isinstance(step := ran.step, FaultStep):
            number, fault, idle, *variables = self._fault_words(ran, step)
            if step.when and step.is_cause:
                yield f"if $CONTROL; then sleep {idle} && at_trap {number} let_go; fi"
                idle = 0
            phase = sorted(self._reboots).index(index) + 2
            yield command("reboot_into", phase, number, fault, idle, *variables)

    def _fault_words(self, ran: RanStep, step: FaultStep) -> list[object]:
        """Its number, its function, how long the control idles instead, and its variables."""
        body = fault_body(self._injected[ran.index])
        known = (name for name, other in self.faults.items() if other == body)
        name = next(known, None) or identifier(f"fault {step.fault.name}", self.faults)
        self.faults[name] = body
        target = Target(self._layout, _uid_on_node, pod_path_on(step.node), step.node)
        environment = step.fault.environment(target)
        environment |= {"HELD_PID": code("${1#0}")} if step.strikes_the_held else {}
        variables = [f"{key}={with_real_names(value)}" for key, value in environment.items()]
        idle = seconds_held(self._history, ran.index, step) if step.when else _seconds(ran)
        return [ran.index + 1, name, idle if step.is_cause else "same", *variables]

    def _undo(self, ran: RanStep, step: UndoStep) -> Iterator[str]:
        for earlier in reversed(self._steps[: ran.index]):
            if earlier.index in self._undone_in_their_rounds:
                continue
            if isinstance(earlier.step, FaultStep) and earlier.step.answers_to(step.undo):
                if step.round and step.round == earlier.step.round and step.control:
                    self._undone_in_their_rounds.add(earlier.index)
                if (fault := earlier.step.fault).reboots and "undo" in fault.scripts():
                    raise InvalidInput(
                        f"step {ran.index + 1}: undoing {fault.name} has no shell form"
                    )
                if earlier.step.when:
                    yield f"disarm {earlier.index + 1} || cannot_tell 'the fault is unproven'"
                yield f"undo {earlier.index + 1} || cannot_tell 'the undo failed'"


def _ends_the_script(step: FaultStep) -> bool:
    return step.fault.reboots and step.node == FIRST_NODE


def _has_own_stand_in(step: Action) -> bool:
    return isinstance(step, FaultStep) and (_ends_the_script(step) or step.when is not None)


def _uid_on_node(pods: Selection) -> str:
    return code(f"$({command('uid_on_node', objects(pods))})")


def _seconds(ran: RanStep) -> int:
    return math.ceil(ran.ended - ran.began)
