"""The faults of one trial: those that are injected at once, and those that lie in wait."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from kubefault.errors import StepFailed
from kubefault.judge.history import Checked, FaultBegan, FaultReport, FaultState, History, StepBegan
from kubefault.lab.ambush import Ambush
from kubefault.lab.cluster import Cluster
from kubefault.lab.injection import Injection
from kubefault.lab.installs import Installs
from kubefault.record.observer import Observer
from kubefault.scenario.implicit_steps import IdleStep
from kubefault.scenario.steps import FaultStep


class Faults:
    """`disturb` is told of each strike, which comes while other steps run."""

    def __init__(
        self,
        cluster: Cluster,
        observer: Observer,
        history: History,
        installs: Installs,
        disturb: Callable[[], None],
    ) -> None:
        self._cluster, self._observer, self._history = cluster, observer, history
        self._installs, self._disturb = installs, disturb
        self._injections: list[tuple[FaultStep, Injection]] = []
        self._ambushes: list[tuple[FaultStep | IdleStep, Ambush]] = []

    def inject(self, step: FaultStep, index: int, held: int = 0) -> Injection:
        node = self._cluster.node(step.runs_on)
        injection = Injection(step, node, self._observer, self._history, index, held)
        self._injections.append((step, injection))
        with self._installs.by(injection):
            injection.inject()
        return injection

    def lie_in_wait(self, step: FaultStep, index: int) -> None:
        struck: list[Injection] = []

        def strike(pid: int) -> float:
            struck.append(self.inject(step, index, pid if step.strikes_the_held else 0))
            self._disturb()
            return struck[0].acted_at

        def afterwards() -> None:
            if step.undo_after and ambush.pause(step.undo_after):
                struck[0].undo()
                self._disturb()

        ambush = self._ambush(step, index)
        ambush.arm(strike, afterwards, lets_go=not step.keeps_it_held, seconds=step.seconds)

    def hold_instead(self, step: IdleStep, index: int) -> None:
        """A control pauses the process as its trial did, so that the pause is never blamed."""

        def hold(_: int) -> float:
            time.sleep(step.idle)
            return self._history.now()

        self._ambush(step, index).arm(hold, lambda: None, lets_go=True, seconds=step.within)

    def settle(self) -> None:
        for _, ambush in self._ambushes:
            ambush.settle()

    def confirm(self, check: str) -> None:
        self.settle()
        for _, injection in self._injections:
            injection.confirm(check)

    def undo(self, name: str) -> None:
        self.disarm(name)
        for step, injection in reversed(self._injections):
            if step.answers_to(name):
                injection.undo()

    def disarm(self, name: str = "all") -> None:
        """A trap that was not sprung, or only after the last check, proves nothing."""
        for step, ambush in list(self._ambushes):
            if step.answers_to(name) if isinstance(step, FaultStep) else name == "all":
                self._ambushes.remove((step, ambush))
                if why := ambush.disarm():
                    self._never_sprung(step, ambush, why)

    def finish(self) -> None:
        """Gather the last proofs, and undo what is still active."""
        self.disarm()
        for step, injection in reversed(self._injections):
            injection.seek_witness()
            if step.when and self._looked_until() < injection.acted_at:
                self._report(injection.index, "lapsed", "it struck only after the last check")
            with suppress(StepFailed):  # on record; the other faults are still undone
                injection.undo()

    def _looked_until(self) -> float:
        """An `assert` that holds is not on record, but the command that it is about is."""
        checks = [check.window.until for check in self._history.of(Checked)]
        commands = [began.at for began in self._history.of(StepBegan) if "command" in began.step]
        return max(checks + commands, default=math.inf)

    def _ambush(self, step: FaultStep | IdleStep, index: int) -> Ambush:
        assert step.trap is not None
        ambush = Ambush(step.trap, self._cluster.node(step.node), self._history, index, step.called)
        self._ambushes.append((step, ambush))
        return ambush

    def _never_sprung(self, step: FaultStep | IdleStep, ambush: Ambush, why: str) -> None:
        if any(began.index == ambush.index for began in self._history.of(FaultBegan)):
            return  # it was, and its injection has said what went wrong
        is_fault = isinstance(step, FaultStep)
        began = FaultBegan(
            at=ambush.set_at,
            index=ambush.index,
            name=step.fault.name if isinstance(step, FaultStep) else "the hold",
            node=step.node,
            setup=not (is_fault and step.is_cause),
            environment={},
            scripts={},
        )
        self._history.add(began)
        self._report(ambush.index, "missed", why)

    def _report(self, index: int, state: FaultState, detail: str) -> None:
        now = self._history.now()
        self._history.add(FaultReport(at=now, index=index, state=state, detail=detail))
