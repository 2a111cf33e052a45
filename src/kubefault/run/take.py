"""One run of a test on one restored lab: a trial, a control, or the steps before a snapshot."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from kubefault.errors import KubefaultError, LabError, StepFailed
from kubefault.judge.conditions import BaseCondition
from kubefault.judge.history import Began, Checked, Entry, History, Json, Trouble
from kubefault.lab.cluster import Cluster
from kubefault.lab.snapshot import LabSnapshot
from kubefault.node.channel import Completed
from kubefault.progress import chore
from kubefault.run.control import Control
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.trial import Trial
from kubefault.scenario.implicit_steps import is_pause
from kubefault.scenario.steps import BaseStep, CheckStep

Play = Callable[["Take"], None]
StopsBefore = Callable[["Take", BaseStep], bool]


class Stop(BaseException):
    """Ends a play early. It is no `Exception`, so that a test's own code does not catch it."""


@dataclass(frozen=True)
class Replay:
    steps: Sequence[BaseStep]

    def __call__(self, take: "Take") -> None:
        for step in self.steps:
            if _is_called_off(step, take):
                take.call_off(step)
            else:
                take.perform(step)


def _is_called_off(step: BaseStep, take: "Take") -> bool:
    """By `until: violated`. A control is given the rounds that its trial ran, and runs them all."""
    if not (step.round and step.round.until) or take.plan.is_control:
        return False
    # A history that goes on from a snapshot has checks that have not been asked for again yet.
    checks = (asked for asked in take.asked if isinstance(asked, CheckStep))
    return any(
        check.round.group == step.round.group and check.round.number < step.round.number
        for check, checked in zip(checks, take.history.of(Checked), strict=False)
        if check.round and checked.verdict == "violated"
    )


class Take:
    """Nothing is built or booted until `trial` is first used.

    A test is always played from its beginning. The steps that `start` has behind it are not
    performed again: they give the results that they gave then, and the lab waits in its snapshot.
    """

    def __init__(
        self,
        start: Callable[[], Checkpoint],
        plan: Plan,
        folder: Path | None,
        *,
        control: Control | None = None,
        restore: Callable[[Checkpoint], Cluster] = lambda start: start.snapshot.restore(),
    ) -> None:
        self.plan, self.folder = plan, folder
        self.history = self._new_history()
        self.asked: list[BaseStep] = []
        self.was_stopped = self.has_strayed = False
        self._start, self._control, self._restore = cache(start), control, restore
        self._behind: deque[tuple[BaseStep, Completed]] | None = None
        self._stops_before: StopsBefore = lambda *_: False
        self._trial: Trial | None = None
        self._is_closed = False

    @property
    def trial(self) -> Trial:
        if self._is_closed:
            raise LabError("the lab was destroyed when the test ended; it needs no cleaning up")
        if self._trial is None:
            with self._starting():
                start = self._start()
                # Begun again, so that its clock does not count the time of a build.
                self.history = self._new_history(start.past)
                with chore("restoring the lab and starting to record"):
                    self._trial = Trial(start, self._restore(start), self.history, self.plan)
        return self._trial

    @property
    def has_begun(self) -> bool:
        return self._trial is not None

    @property
    def steps(self) -> list[BaseStep]:
        return self._trial.steps if self._trial else []

    @property
    def results(self) -> list[Completed]:
        return self._trial.results if self._trial else []

    @property
    def secrets(self) -> list[Json]:
        return [*self._start().secrets, *self._trial.observer.secrets] if self._trial else []

    @property
    def lost_its_lab(self) -> bool:
        return any(trouble.source == "lab" for trouble in self.history.of(Trouble))

    def play(self, play: Play, stops_before: StopsBefore = lambda *_: False) -> None:
        self._stops_before = stops_before
        try:
            with suppress(Stop):
                play(self)
        except KubefaultError as error:
            if not self.history.of(Trouble):
                self.record_trouble(error)

    def prepare(self) -> None:
        """Does the slow part of starting, so that a test's own clock does not count it."""
        if not self._steps_behind():
            _ = self.trial

    def perform(self, step: BaseStep) -> Completed:
        is_behind = self._is_behind(step)
        if self.was_stopped or (not is_behind and self._stops_before(self, step)):
            self.was_stopped = True
            raise Stop
        own = self._control.next_step(step, self.history) if self._control else step
        self.asked.append(step)
        return self._recall(step) if is_behind else self.trial.perform(own)

    def call_off(self, step: BaseStep) -> None:
        if not self._steps_behind():
            self.trial.call_off(step)

    def perform_after_a_pause(self, step: BaseStep) -> Completed:
        """For a test that spends time of its own between its steps."""
        if not self._is_behind(step) and not self.was_stopped:
            self.trial.note_pause()
        return self.perform(step)

    def go_on_to(self, *phases: Callable[[Trial], None]) -> None:
        for phase in phases:
            if self._trial is not None and not (self.lost_its_lab or self._is_closed):
                phase(self._trial)

    def record_trouble(self, error: KubefaultError) -> None:
        self.history.add(Trouble.of(error, self.history.now()))

    def close(self) -> None:
        """Gather the logs and destroy the VM, however far things got."""
        if self._trial is not None and self.folder is not None and not self._is_closed:
            self._is_closed = True
            try:
                self._trial.close(self.folder)
            except LabError as error:
                self.record_trouble(error)

    @contextmanager
    def _starting(self) -> Iterator[None]:
        if self.history.of(Trouble):
            raise LabError("the lab did not start")
        try:
            yield
        except KubefaultError as error:
            self.record_trouble(error)
            raise

    def _steps_behind(self) -> deque[tuple[BaseStep, Completed]]:
        if self._behind is None:
            with self._starting():
                start = self._start()
            self._behind = deque(zip(start.steps, start.results, strict=True))
            if start.past and self._trial is None:
                self.history = History(start.past)
        return self._behind

    def _is_behind(self, step: BaseStep) -> bool:
        """A Python test never asks for its pauses."""
        behind = self._steps_behind()
        while behind and is_pause(behind[0][0]) and behind[0][0] != step:
            behind.popleft()
        return bool(behind)

    def _recall(self, step: BaseStep) -> Completed:
        earlier, result = self._steps_behind().popleft()
        if step != earlier:
            self.has_strayed = True
            raise StepFailed(
                f"the test does not begin the same way each time, so it cannot go on from a "
                f"snapshot: `{earlier.title}` became `{step.title}`"
            )
        return result

    def _new_history(self, past: Sequence[Entry] = ()) -> History:
        if self.folder is None:
            return History.continuing(past)
        self.folder.mkdir(exist_ok=True)
        return History.continuing(past, self.folder / "history.jsonl")


def advance(start: Checkpoint, plan: Plan, run: Callable[[Take], None]) -> Checkpoint:
    """A snapshot of where `run` stops its take. It is the caller's to discard."""
    takes: list[Take] = []

    def take_steps(cluster: Cluster) -> None:
        takes.append(take := Take(lambda: start, plan, None, restore=lambda _: cluster))
        try:
            run(take)
            for trouble in take.history.of(Trouble):
                raise (LabError if trouble.source == "lab" else StepFailed)(trouble.message)
            if not take.was_stopped:
                raise StepFailed("the test ended before its first fault")
            take.trial.suspend(plan.conditions)
        finally:
            if take.has_begun:
                take.trial.observer.stop()

    snapshot = start.snapshot.after(take_steps)
    take = takes[-1]
    saved = checkpoint_of(snapshot, take.history, take.steps, take.results, plan.conditions)
    return replace(saved, secrets=take.secrets)


def checkpoint_of(
    snapshot: LabSnapshot,
    history: History,
    steps: Sequence[BaseStep],
    results: Sequence[Completed],
    watched: Sequence[BaseCondition],
) -> Checkpoint:
    past = [entry for entry in history.of(Entry) if not isinstance(entry, Began)]
    return Checkpoint(snapshot, steps, results, past, watched)
