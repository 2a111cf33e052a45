"""Checks in real time: opening their windows, waiting, and asking what the history shows."""

import time
from collections.abc import Callable, Sequence
from itertools import count

from kubefault.judge.conditions import BaseCondition
from kubefault.judge.findings import Finding, first_sighting
from kubefault.judge.following import Question
from kubefault.judge.history import FaultBegan, History, StepBegan, StepEnded, Window
from kubefault.judge.hopeless import is_hopeless
from kubefault.judge.inquiry import Inquiry
from kubefault.judge.proofs import has_armed_trap
from kubefault.judge.readings import Reading
from kubefault.progress import if_overdue
from kubefault.record.observer import Observer
from kubefault.scenario.rounds import Round
from kubefault.scenario.steps import BaseStep, CheckStep

# How long past its deadline a check waits for a sample, for normal cleanup, or for a node's word.
_GRACE_SECONDS = 60
_POLL_SECONDS = 0.5
_OVERDUE = f"time is up; waiting up to {_GRACE_SECONDS} s for a last sample, or the node's word ..."

# Whether a check that does not hold can do without the rest of its time.
MayEnd = Callable[[], bool]


def finding_of(check: CheckStep, history: History, window: Window) -> Finding:
    """Pure, so that a stored history can be judged again."""
    inquiry = inquiry_of(check, history, window)
    return inquiry.with_causes(inquiry.finding(window.until), window.until)


def inquiry_of(check: CheckStep, history: History, window: Window) -> Inquiry:
    is_always = check.eventually is None
    start = window.opened if is_always else window.reached
    question = Question(history, window, start, is_always, allow_gaps=check.gaps == "allow")
    return Inquiry(check.condition, question, check.stable_for or 0)


class Windows:
    """Each round of a `repeat` has a first fault of its own. That of the trial is under None."""

    def __init__(self, observer: Observer, history: History, to_come: Sequence[CheckStep]) -> None:
        self._observer, self._history = observer, history
        self._first_fault: dict[Round | None, float] = {}
        self._had_real_fault: set[Round | None] = set()
        self._disturbed: float | None = None
        # `eventually` has no use for samples from before its step, so it takes none.
        self._waiting = [check for check in to_come if check.eventually is None]
        self._sampling: list[CheckStep] = []
        self._started = self._open([check for check in self._waiting if check.since == "start"])

    def before_fault(self, round_: Round | None, *, setup: bool) -> None:
        """A set-up fault opens the window only until a real one does."""
        scopes = {None, round_} - self._had_real_fault
        if opening := scopes.difference(self._first_fault) if setup else scopes:
            self._first_fault |= dict.fromkeys(opening, self._open_at_a_fault(opening))
        if not setup:
            self._had_real_fault |= scopes

    def call_off(self, check: CheckStep) -> None:
        if check in self._sampling:
            self._sampling.remove(check)
            self._observer.stop_sampling(check.condition)

    def disturb(self) -> None:
        """Something has been done that the API may not know of yet."""
        self._disturbed = self._history.now()

    def reopen(self, done: Sequence[BaseStep]) -> None:
        """For a history that goes on: its windows opened when they did."""
        steps, faults = self._history.of(StepBegan), self._history.of(FaultBegan)
        self._started, self._disturbed = steps[0].at, self._history.of(StepEnded)[-1].at
        for scope in {None, done[-1].round}:
            within = {index for index, step in enumerate(done) if scope in (None, step.round)}
            real = [f.at for f in faults if f.index in within and not f.setup]
            causes = [step for step in steps if step.role == "cause"]
            others = [f.at for f in faults if f.index in within]
            others += [step.at for step in causes if step.index in within]
            if real:
                self._had_real_fault.add(scope)
            if others:
                self._open_at_a_fault({scope})
                self._first_fault[scope] = min(real or others)

    def run(self, check: CheckStep, may_end: MayEnd | None = None) -> tuple[Finding, Window]:
        self._observer.flush_watches(check.condition)
        if not self._first_fault:
            self._observer.processes.look_now()
        reached = self._history.now()
        fault = self._first_fault.get(check.round, reached)
        opened = {"start": self._started, "fault": fault, "step": reached}[check.since]
        # A trap may strike at any moment of the window, and outdate what the API has said.
        disturbed = reached + check.seconds if has_armed_trap(self._history) else self._disturbed
        window = Window(
            opened=opened,
            reached=reached,
            until=reached,
            baseline=self._first_fault.get(check.round, self._first_fault.get(None, opened)),
            disturbed=disturbed,
        )
        return self._look(check, window, may_end)

    def wait(self, check: CheckStep) -> tuple[Finding, bool]:
        """And whether it was given up early, because it could never have held."""
        polls, is_lost = count(1), False

        def may_end() -> bool:
            nonlocal is_lost
            # Not at every poll: it reads the whole history.
            if next(polls) % 4 == 0:
                is_lost = is_hopeless(check.condition, self._history, self._history.now())
            return is_lost

        finding, _ = self.run(check, may_end)
        return finding, is_lost

    def holds_late(self, check: CheckStep, window: Window, within: float) -> bool:
        """Keeps the window of a violated `eventually` open for longer."""
        finding, _ = self._look(check.model_copy(update={"within": within}), window)
        return finding.verdict == "held"

    def sighting(self, condition: BaseCondition, *, is_final: bool) -> tuple[Reading | None, str]:
        """When it was first true since the fault, or the start; and the evidence either way."""
        opened, now = self._first_fault.get(None, self._started), self._history.now()
        window = Window(opened=opened, reached=opened, until=now, baseline=opened)
        inquiry = Inquiry(condition, Question(self._history, window, opened))
        if is_final and not first_sighting(inquiry.signal(now)):
            self._observer.catch_up(condition, now)
            self._vet_fields(inquiry, now, is_final=True)
        signal = inquiry.signal(now)
        seen = first_sighting(signal)
        return seen, (seen or signal[-1]).evidence

    def _look(
        self, check: CheckStep, window: Window, may_end: MayEnd | None = None
    ) -> tuple[Finding, Window]:
        inquiry = inquiry_of(check, self._history, window)
        self._start(check)
        deadline = window.reached + check.seconds
        try:
            with if_overdue(_OVERDUE, deadline - self._history.now()):
                until = self._await_verdict(check, inquiry, deadline, may_end)
        finally:
            self._sampling.remove(check)
            self._observer.stop_sampling(check.condition)
        self._vet_fields(inquiry, until, is_final=True)
        finding = inquiry.with_causes(inquiry.finding(until), until)
        return finding, window.model_copy(update={"until": until})

    def _await_verdict(
        self, check: CheckStep, inquiry: Inquiry, deadline: float, may_end: MayEnd | None
    ) -> float:
        """Returns when the window closed. Only a sample that is under way keeps it open longer."""
        limit, patience = deadline, deadline + _GRACE_SECONDS
        while True:
            left = deadline - self._history.now()
            time.sleep(min(left, _POLL_SECONDS) if left > 0 else _POLL_SECONDS)
            self._observer.raise_failures(check.condition)
            until = min(self._history.now(), limit)
            is_due = until >= deadline
            if not is_due and check.eventually is None:
                if may_end and inquiry.finding(until).verdict == "violated" and may_end():
                    until = min(self._history.now(), limit)  # after what `may_end` waited for
                    if self._is_certainly_violated(check.condition, inquiry, until):
                        return until
                continue
            finding = self._inquire(check.condition, inquiry, until, is_due=is_due)
            is_settled = finding.awaits is None or self._history.now() > patience
            if finding.verdict == "held" or (is_due and is_settled):
                return until
            if not is_due and may_end and may_end():
                return until
            if is_due and finding.awaits == "sample":
                limit = patience

    def _is_certainly_violated(
        self, condition: BaseCondition, inquiry: Inquiry, until: float
    ) -> bool:
        """A source that is behind may yet excuse what looks like a breach."""
        self._observer.catch_up(condition, until)
        self._vet_fields(inquiry, until, is_final=True)
        return inquiry.finding(until).verdict == "violated"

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

    def _open_at_a_fault(self, scopes: set[Round | None]) -> float:
        return self._open([c for c in self._waiting if c.since == "fault" and c.round in scopes])

    def _open(self, due: Sequence[CheckStep]) -> float:
        for check in due:
            self._observer.flush_watches(check.condition)
        self._observer.processes.look_now()
        opened = self._history.now()
        for check in due:
            self._start(check)
        return opened

    def _start(self, check: CheckStep) -> None:
        if check in self._waiting:
            self._waiting.remove(check)
        if check not in self._sampling:
            self._observer.start_sampling(check.condition)
            self._sampling.append(check)
