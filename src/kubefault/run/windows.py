"""Checks in real time: opening their windows, waiting, and asking what the history shows."""

import time
from collections.abc import Sequence

from kubefault.judge.conditions import BaseCondition
from kubefault.judge.history import FaultBegan, History, StepBegan, Window
from kubefault.judge.readings import Finding, at_some_point, throughout
from kubefault.judge.signals import signal
from kubefault.record.observer import Observer
from kubefault.scenario.steps import CheckStep, Since

# How long past its deadline a check waits for a sample, or for normal cleanup, that is under way.
_GRACE_SECONDS = 60


def finding_of(check: CheckStep, history: History, window: Window) -> Finding:
    """Pure, so that a stored history can be judged again."""
    allow_gaps = check.gaps == "allow"
    if check.eventually is None:
        whole = signal(check.condition, history, window, window.opened)
        return throughout(whole, allow_gaps=allow_gaps)
    rest = signal(check.condition, history, window, window.reached)
    return at_some_point(
        rest, window.until, stable_for=check.stable_for or 0, allow_gaps=allow_gaps
    )


class Windows:
    def __init__(self, observer: Observer, history: History, planned: Sequence[CheckStep]) -> None:
        self._observer, self._history = observer, history
        self._opened: dict[Since, float] = {}
        # `eventually` has no use for samples from before its step, so it takes none.
        self._waiting = [check for check in planned if check.eventually is None]
        self._sampling: list[CheckStep] = []
        self._had_real_fault = False
        for check in planned:
            observer.watch(check.condition)
        self._open("start")

    def before_fault(self, *, setup: bool) -> None:
        """A set-up fault opens the window only until a real one does."""
        if not self._had_real_fault and not (setup and "fault" in self._opened):
            self._open("fault")
        self._had_real_fault |= not setup

    def reopen(self) -> None:
        """For a history that goes on: its windows opened when they did."""
        self._opened["start"] = self._history.of(StepBegan)[0].at
        faults = self._history.of(FaultBegan)
        real = [fault for fault in faults if not fault.setup]
        self._had_real_fault = bool(real)
        if faults:
            self._open("fault")
            self._opened["fault"] = (real or faults)[0].at

    def run(self, check: CheckStep) -> tuple[Finding, Window]:
        if "fault" not in self._opened:
            self._observer.processes.look_now()
        reached = self._history.now()
        opened = self._opened.get(check.since, reached)
        baseline = self._opened.get("fault", opened)
        window = Window(opened=opened, reached=reached, until=reached, baseline=baseline)
        return self._look(check, window)

    def holds_late(self, check: CheckStep, window: Window, within: float) -> bool:
        """Keeps the window of a violated `eventually` open for longer."""
        finding, _ = self._look(check.model_copy(update={"within": within}), window)
        return finding.verdict == "held"

    def seen_since_fault(self, condition: BaseCondition) -> Finding:
        """Whether it has been true at some moment. Without a fault, since the start."""
        opened = self._opened.get("fault", self._opened["start"])
        window = Window(opened=opened, reached=opened, until=self._history.now(), baseline=opened)
        self._observer.catch_up(condition)
        readings = signal(condition, self._history, window, opened)
        seen = next(
            (reading for reading in readings if reading.truth and not reading.is_pending), None
        )
        return (
            Finding("held", seen.evidence) if seen else Finding("violated", readings[-1].evidence)
        )

    def _look(self, check: CheckStep, window: Window) -> tuple[Finding, Window]:
        self._start(check)
        try:
            window = self._await_verdict(check, window)
        finally:
            self._sampling.remove(check)
            self._observer.stop_sampling(check.condition)
        self._observer.vet_fields(check.condition)
        return finding_of(check, self._history, window), window

    def _await_verdict(self, check: CheckStep, window: Window) -> Window:
        deadline = limit = window.reached + check.seconds
        if check.eventually is None:
            time.sleep(check.seconds)
        while True:
            time.sleep(0.5)
            window = window.model_copy(update={"until": min(self._history.now(), limit)})
            self._observer.catch_up(check.condition)
            finding = finding_of(check, self._history, window)
            if window.until >= deadline and finding.pending:
                limit = deadline + _GRACE_SECONDS
            elif window.until >= deadline:
                return window
            if finding.verdict == "held" or window.until >= limit:
                return window

    def _open(self, since: Since) -> None:
        self._observer.processes.look_now()
        self._opened[since] = self._history.now()
        for check in [c for c in self._waiting if c.since == since]:
            self._start(check)

    def _start(self, check: CheckStep) -> None:
        if check in self._waiting:
            self._waiting.remove(check)
        if check not in self._sampling:
            self._observer.start_sampling(check.condition)
            self._sampling.append(check)
