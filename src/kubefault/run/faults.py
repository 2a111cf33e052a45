"""The faults of one trial: those that are injected at once, and those that lie in wait."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from kubefault.errors import KubefaultError, StepFailed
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

        def strike(pid: int) -> float | None:
            struck.append(self.inject(step, index, pid if step.strikes_the_held else 0))
            self._disturb()
            return struck[0].acted_at if step.ends_the_held else None

        def afterwards() -> None:
            if step.undo_after and ambush.pause(step.undo_after):
                struck[0].undo()
                self._disturb()

        ambush = self._ambush(step, index)
        ambush.arm(strike, afterwards, lets_go=not step.keeps_it_held, seconds=step.seconds)

    def hold_instead(self, step: IdleStep, index: int) -> None:
        """A control pauses the process as its trial did, so that the pause is never blamed."""

        def hold(_: int) -> None:
            time.sleep(step.idle)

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
        """A trap that was not sprung proves nothing. One's failure leaves no other armed."""
        failures = []
        for step, ambush in list(self._ambushes):
            if step.answers_to(name) if isinstance(step, FaultStep) else name == "all":
                self._ambushes.remove((step, ambush))
                try:
                    why = ambush.disarm()
                except KubefaultError as error:
                    why = str(error)
                    failures.append(error)
                if ambush.sprung is None:
                    self._never_sprung(step, ambush, why)
        if failures:
            raise failures[0]

    def finish(self) -> None:
        """Gather the last proofs, and undo what is still active."""
        try:
            self.disarm()
        finally:
            for step, injection in reversed(self._injections):
                injection.seek_witness()
                if step.when and injection.acted_at < math.inf:
                    self._vet_timing(step, injection)
                with suppress(StepFailed):  # on record; the other faults are still undone
                    injection.undo()

    def _vet_timing(self, step: FaultStep, injection: Injection) -> None:
        if step.is_cause and (early := self._violated_before_any_cause(injection.index)):
            # A check counts only if it came before the lapse.
            why = f"it struck only after {early.name} had failed"
            self._report(injection.index, "lapsed", why, early.at)
        elif self._looked_until() < injection.acted_at:
            self._report(injection.index, "lapsed", "it struck only after the last check")

    def _violated_before_any_cause(self, index: int) -> Checked | None:
        """Though after that step, which only set a trap."""
        began = {fault.index: fault.at for fault in self._history.of(FaultBegan)}
        steps = self._history.of(StepBegan)
        caused = min(began.get(step.index, step.at) for step in steps if step.role == "cause")
        set_at = next(step.at for step in steps if step.index == index)
        violated = (check for check in self._history.of(Checked) if check.verdict == "violated")
        return next((c for c in violated if set_at < c.at and c.window.until < caused), None)

    def _looked_until(self) -> float:
        """An `assert` that holds is not on record, but the command that it is about is."""
        checks = [check.window.until for check in self._history.of(Checked)]
        commands = [began.at for began in self._history.of(StepBegan) if "command" in began.step]
        return max(checks + commands, default=math.inf)

    def _ambush(self, step: FaultStep | IdleStep, index: int) -> Ambush:
        ambush = Ambush(step, self._cluster.node(step.node), self._history, index)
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

    def _report(self, index: int, state: FaultState, detail: str, at: float | None = None) -> None:
        at = self._history.now() if at is None else at
        self._history.add(FaultReport(at=at, index=index, state=state, detail=detail))
