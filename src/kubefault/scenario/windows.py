"""Checks in real time: opening their windows, waiting, and asking what the history shows."""

import time
from collections.abc import Sequence

from kubefault.history import History, Window
from kubefault.observe.conditions import BaseCondition
from kubefault.observe.observer import Observer
from kubefault.observe.readings import Finding, at_some_point, throughout
from kubefault.observe.signals import signal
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
        for check in planned:
            observer.watch(check.condition)
        self._open("start")

    @property
    def first_fault(self) -> float | None:
        return self._opened.get("fault")

    def before_fault(self) -> None:
        if self.first_fault is None:
            self._open("fault")

    def run(self, check: CheckStep) -> tuple[Finding, Window]:
        condition, history = check.condition, self._history
        if self.first_fault is None and check.since != "start":
            self._observer.processes.look_now()
        reached = history.now()
        opened = self._opened.get(check.since, reached)
        baseline = opened if self.first_fault is None else self.first_fault
        self._start(check)
        try:
            deadline = reached + check.seconds
            while True:
                remaining = deadline - history.now()
                time.sleep(remaining if check.eventually is None and remaining > 0 else 0.5)
                window = Window(
                    opened=opened, reached=reached, until=history.now(), baseline=baseline
                )
                self._observer.catch_up(condition)
                finding = finding_of(check, history, window)
                overtime = window.until - deadline
                if finding.verdict == "held" or overtime >= _GRACE_SECONDS * finding.pending:
                    break
        finally:
            self._sampling.remove(check)
            self._observer.stop_sampling(condition)
        self._observer.vet_fields(condition)
        return finding_of(check, history, window), window

    def seen_since_fault(self, condition: BaseCondition) -> Finding:
        """Whether it has been true at some moment. Without a fault, since the start."""
        opened = self._opened.get("fault", self._opened["start"])
        window = Window(opened=opened, reached=opened, until=self._history.now(), baseline=opened)
        self._observer.catch_up(condition)
        readings = signal(condition, self._history, window, opened)
        seen = next((reading for reading in readings if reading.truth), None)
        return (
            Finding("held", seen.evidence) if seen else Finding("violated", readings[-1].evidence)
        )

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
