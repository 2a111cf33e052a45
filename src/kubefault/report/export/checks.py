"""The lines of a script that look: waits, checks, and what must be noted or watched before them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kubefault.errors import InvalidInput
from kubefault.judge.history import History
from kubefault.judge.proofs import violated_checks
from kubefault.report.export.asserts import NoShellForm, endings
from kubefault.report.export.bash import command, comment
from kubefault.report.export.bug import Bug
from kubefault.report.export.conditions import ConditionWriter, can_only_become
from kubefault.report.export.windows import Windows, window_at
from kubefault.report.steps import RanStep
from kubefault.run.actions import readiness_of
from kubefault.scenario.implicit_steps import AssertStep
from kubefault.scenario.steps import CheckStep, PodStep, WaitStep

_ASSERT = (
    "The test has a Python assert here. In its place, the exit status and the output of the last "
    "command are compared with those recorded: as in the failing run (the first pair), the bug "
    "shows; as in the control (the second, if there is one), it does not; otherwise there is no "
    "telling."
)


class CheckWriter:
    """All conditions are defined at once, so that a window knows its needs before it opens."""

    def __init__(
        self,
        steps: Sequence[RanStep],
        conditions: ConditionWriter,
        bug: Bug,
        trial: History,
        control: History,
    ) -> None:
        self._steps, self._conditions, self._bug = steps, conditions, bug
        self._trial, self._control = trial, control
        self._windows = Windows(steps)
        self._watchers: dict[str, list[str]] = defaultdict(list)
        self.of_step = {ran.index: list(self._lines(ran)) for ran in steps}
        self.signature = self._signature()

    def opening(self, window: str) -> list[str]:
        notes = [f"{note} {window}" for note in sorted(self._conditions.notes[window])]
        return notes + self._watchers[window]

    def _lines(self, ran: RanStep) -> Iterator[str]:
        match step := ran.step:
            case PodStep() if step.pod.wait:
                # A watch for each pod of a crowded node would cost more than the pods do.
                yield self._wait(ran, f"{step.pod.name} ready", readiness_of(step), follows=False)
            case WaitStep():
                yield self._wait(ran, f"step {ran.index + 1} due", step, follows=True)
            case CheckStep():
                yield from self._check(ran, step)
            case AssertStep() if not step.held:
                yield from self._assert(ran, step)

    def _wait(self, ran: RanStep, title: str, step: WaitStep, *, follows: bool) -> str:
        asking, seconds = self._windows.asking(ran.index, step.since), math.ceil(step.within)
        asking = replace(asking, follows=follows, wait=(window_at(ran.index), seconds))
        return command("await", seconds, self._conditions.define(title, step.wait, asking))

    def _check(self, ran: RanStep, step: CheckStep) -> Iterator[str]:
        gaps, seconds = ["allow"] * bool(step.gaps), math.ceil(step.seconds)
        asking = replace(self._windows.asking(ran.index, step.since), allow_gaps=bool(gaps))
        waiting = replace(asking, wait=(window_at(ran.index), seconds))
        if step.eventually:
            lasting = replace(waiting, manner="always") if step.stable_for else waiting
            name = self._conditions.define(step.check, step.condition, lasting)
            how = ["eventually", name, seconds, math.ceil(step.stable_for or 0)]
        else:
            throughout = replace(asking, manner="always")
            name = self._conditions.define(step.check, step.condition, throughout)
            how = ["always", name, seconds]
            if asking.window != window_at(ran.index) and not can_only_become(False, step.condition):
                watcher = "$CONTROL || " * bool(step.control) + f"watch_from_now {name}"
                self._watchers[asking.window].append(watcher)
        check = ["check", step.check, self._role(step.check)]
        if step.control is None:
            yield command(*check, *how, *gaps)
            return
        instead = self._conditions.define(f"{step.check} in the control", step.control, waiting)
        yield comment("This is about how the kubelet answers the fault, so the control differs.")
        yield f"if $CONTROL; then {command(*check, 'eventually', instead, seconds, 0, *gaps)}"
        yield f"else {command(*check, *how, *gaps)}; fi"

    def _assert(self, ran: RanStep, step: AssertStep) -> Iterator[str]:
        try:
            recorded = endings(self._steps[: ran.index], step.check, self._trial, self._control)
        except NoShellForm as why:
            if self._bug.checks == {step.check}:
                raise InvalidInput(
                    f"the {step.check} cannot be written as a check in shell: {why}. "
                    "State it with `lab.check`, and run the test again"
                ) from None
            yield comment(f"This Python assert cannot be written as a check in shell: {why}.")
        else:
            yield comment(_ASSERT)
            yield command("check", step.check, self._role(step.check), "ended_as", *recorded)

    def _role(self, check: str) -> str:
        if check in self._bug.checks:
            return "bug"
        return "unexplained" if check in violated_checks(self._trial) else "sound"

    def _signature(self) -> str:
        if self._bug.flaw:
            return self._conditions.define_as("the signature", "unknowable", self._bug.flaw)
        if (signature := self._bug.signature) is None:
            return ""
        asking = self._windows.of_a_signature()
        name = self._conditions.define("the signature", signature, asking)
        if not can_only_become(True, signature):
            self._watchers[asking.window].append(f"watch_from_now {name}")
        return name
