"""Checks in real time: opening their windows, waiting, and asking what the history shows."""

import time
from collections.abc import Sequence

from kubefault.judge.conditions import BaseCondition
from kubefault.judge.findings import Finding, first_sighting
from kubefault.judge.following import Question
from kubefault.judge.history import Checked, FaultBegan, History, StepBegan, StepEnded, Window
from kubefault.judge.inquiry import Inquiry
from kubefault.judge.readings import Reading
from kubefault.record.observer import Observer
from kubefault.scenario.steps import CheckStep, Since

# How long past its deadline a check waits for a sample, for normal cleanup, or for a node's word.
_GRACE_SECONDS = 60
_POLL_SECONDS = 0.5


def finding_of(check: CheckStep, history: History, window: Window) -> Finding:
    """Pure, so that a stored history can be judged again."""
    return inquiry_of(check, history, window).finding(window.until)


def inquiry_of(check: CheckStep, history: History, window: Window) -> Inquiry:
    is_always = check.eventually is None
    start = window.opened if is_always else window.reached
    question = Question(history, window, start, is_always, allow_gaps=check.gaps == "allow")
    return Inquiry(check.condition, question, check.stable_for or 0)


class Windows:
    def __init__(self, observer: Observer, history: History, planned: Sequence[CheckStep]) -> None:
        self._observer, self._history = observer, history
        self._opened: dict[Since, float] = {}
        self._disturbed: float | None = None
        done = {checked.name for checked in history.of(Checked)}
        # `eventually` has no use for samples from before its step, so it takes none.
        self._waiting = [c for c in planned if c.eventually is None and c.check not in done]
        self._sampling: list[CheckStep] = []
        self._had_real_fault = False
        self._open("start")

    def before_fault(self, *, setup: bool) -> None:
        """A set-up fault opens the window only until a real one does."""
        if not self._had_real_fault and not (setup and "fault" in self._opened):
            self._open("fault")
        self._had_real_fault |= not setup

    def disturb(self) -> None:
        """Something has been done that the API may not know of yet."""
        self._disturbed = self._history.now()

    def reopen(self) -> None:
        """For a history that goes on: its windows opened when they did."""
        steps, faults = self._history.of(StepBegan), self._history.of(FaultBegan)
        self._opened["start"], self._disturbed = steps[0].at, self._history.of(StepEnded)[-1].at
        real = [fault.at for fault in faults if not fault.setup]
        others = [f.at for f in faults] + [step.at for step in steps if step.role == "cause"]
        self._had_real_fault = bool(real)
        if others:
            self._open("fault")
            self._opened["fault"] = min(real or others)

    def run(self, check: CheckStep) -> tuple[Finding, Window]:
        self._observer.flush_watches(check.condition)
        if "fault" not in self._opened:
            self._observer.processes.look_now()
        reached = self._history.now()
        opened = self._opened.get(check.since, reached)
        window = Window(
            opened=opened,
            reached=reached,
            until=reached,
            baseline=self._opened.get("fault", opened),
            disturbed=self._disturbed,
        )
        return self._look(check, window)

    def holds_late(self, check: CheckStep, window: Window, within: float) -> bool:
        """Keeps the window of a violated `eventually` open for longer."""
        finding, _ = self._look(check.model_copy(update={"within": within}), window)
        return finding.verdict == "held"

    def sighting(self, condition: BaseCondition, *, is_final: bool) -> tuple[Reading | None, str]:
        """When it was first true since the fault, or the start; and the evidence either way."""
        opened, now = self._opened.get("fault", self._opened["start"]), self._history.now()
        window = Window(opened=opened, reached=opened, until=now, baseline=opened)
        inquiry = Inquiry(condition, Question(self._history, window, opened))
        if is_final and not first_sighting(inquiry.signal(now)):
            self._observer.catch_up(condition, now)
            self._vet_fields(inquiry, now, is_final=True)
        signal = inquiry.signal(now)
        seen = first_sighting(signal)
        return seen, (seen or signal[-1]).evidence

    def _look(self, check: CheckStep, window: Window) -> tuple[Finding, Window]:
        inquiry = inquiry_of(check, self._history, window)
        self._start(check)
        try:
            until = self._await_verdict(check, inquiry, window.reached + check.seconds)
        finally:
            self._sampling.remove(check)
            self._observer.stop_sampling(check.condition)
        self._vet_fields(inquiry, until, is_final=True)
        return inquiry.finding(until), window.model_copy(update={"until": until})

    def _await_verdict(self, check: CheckStep, inquiry: Inquiry, deadline: float) -> float:
        """Returns when the window closed. Only a sample that is under way keeps it open longer."""
        limit, patience = deadline, deadline + _GRACE_SECONDS
        while True:
            left = deadline - self._history.now()
            time.sleep(min(left, _POLL_SECONDS) if left > 0 else _POLL_SECONDS)
            self._observer.raise_failures(check.condition)
            until = min(self._history.now(), limit)
            is_due = until >= deadline
            if not is_due and check.eventually is None:
                continue
            finding = self._inquire(check.condition, inquiry, until, is_due=is_due)
            is_settled = finding.awaits is None or self._history.now() > patience
            if finding.verdict == "held" or (is_due and is_settled):
                return until
            if is_due and finding.awaits == "sample":
                limit = patience

    def _inquire(
        self, condition: BaseCondition, inquiry: Inquiry, until: float, *, is_due: bool
    ) -> Finding:
        """Sources are asked only when their word could decide: each question costs the guest."""
        self._vet_fields(inquiry, until, is_final=False)
        if is_due or inquiry.finding(until).awaits == "word":
            self._observer.catch_up(condition, until)
        if inquiry.finding(until).awaits == "word":
            for follower in inquiry.objects:
                if follower.rests_on_old_news:
                    self._observer.ask_the_nodes(follower.condition)
        return inquiry.finding(until)

    def _vet_fields(self, inquiry: Inquiry, until: float, *, is_final: bool) -> None:
        for follower in inquiry.objects:
            follower.signal(until)
            if follower.lacks_type or (is_final and follower.never_had_field):
                self._observer.vet_field(follower.condition)

    def _open(self, since: Since) -> None:
        due = [check for check in self._waiting if check.since == since]
        for check in due:
            self._observer.flush_watches(check.condition)
        self._observer.processes.look_now()
        self._opened[since] = self._history.now()
        for check in due:
            self._start(check)

    def _start(self, check: CheckStep) -> None:
        if check in self._waiting:
            self._waiting.remove(check)
        if check not in self._sampling:
            self._observer.start_sampling(check.condition)
            self._sampling.append(check)
