"""One attempt at a test: its trial, its control if one is needed, and their judgement."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from kubefault.errors import KubefaultError, LabError
from kubefault.judge.history import Entry, History, StepEnded, Trouble
from kubefault.judge.second_shims import second_shim_before_any_fault
from kubefault.judge.verdict import Judgement, at_best, judge, needs_control, violated_checks
from kubefault.lab.template import Template
from kubefault.progress import log
from kubefault.run.control import control_steps
from kubefault.run.trial import Trial
from kubefault.scenario.model import Reproduces
from kubefault.scenario.steps import BaseStep


class Attempt:
    """Nothing is built or booted until `trial` is first used.

    `past` is the history of those planned steps that the template's snapshot has behind it.
    """

    def __init__(
        self,
        template: Callable[[], Template],
        folder: Path,
        planned: Sequence[BaseStep] = (),
        known_bugs: Sequence[Reproduces] = (),
        past: Sequence[Entry] = (),
    ) -> None:
        self.folder = folder
        self.history = self._new_history()
        self.control: Attempt | None = None
        self._template, self._planned, self._known_bugs = template, planned, known_bugs
        self._past = past
        self._trial: Trial | None = None
        self._closed = self.is_held = False
        self._started = time.monotonic()

    @property
    def trial(self) -> Trial:
        if self._closed:
            raise LabError("the lab was destroyed when the test ended; it needs no cleaning up")
        if self._trial is None:
            try:
                self._trial = self._start()
            except KubefaultError as error:
                self.record_trouble(error)
                raise
        return self._trial

    @property
    def steps(self) -> list[BaseStep]:
        return self._trial.steps if self._trial else []

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def lost_its_lab(self) -> bool:
        lost = any(trouble.source == "lab" for trouble in self.history.of(Trouble))
        return lost or (self.control is not None and self.control.lost_its_lab)

    def record_trouble(self, error: KubefaultError) -> None:
        self.history.add(Trouble.of(error, self.history.now()))

    def perform_planned(self, until: Callable[[], bool] = lambda: False) -> None:
        with suppress(KubefaultError):  # on record, and so part of the judgement
            for step in self._planned[len(History(self._past).of(StepEnded)) :]:
                self.trial.perform(step)
                if until():
                    return

    def screen(self) -> Judgement:
        """The planned steps, up to a violation that no known bug declares, and no control."""
        self.perform_planned(until=self._has_new_violation)
        for phase in (Trial.take_stock, Trial.finish):
            self._continue_with(phase)
        self.close()
        self._blame_a_flawed_node()
        return judge(self.history)

    def conclude(self, worth_holding: Callable[[Judgement], bool] = lambda _: False) -> Judgement:
        """A lab that is worth holding stays as it is until `close`, with no undo and no control."""
        for phase in (Trial.take_stock, Trial.finish):
            self._continue_with(phase)
            if self._trial is not None and worth_holding(best := at_best(self.history)):
                self.is_held = True
                reason = f"{best.reason}; the lab was left as it is, with no control"
                return Judgement(
                    "inconclusive", "failed" if best.is_green else best.outcome, reason
                )
        self.close()
        self._blame_a_flawed_node()
        if needs_control(self.history):
            log.info("the control: the same steps without the fault")
            steps = control_steps(self.steps, self.history)
            self.control = Attempt(self._template, self.folder / "control", steps)
            try:
                self.control.perform_planned()
                self.control._continue_with(Trial.finish)
            finally:
                self.control.close()
        return judge(self.history, self.control.history if self.control else None)

    def close(self) -> None:
        """Gather the logs and destroy the VM, however far things got."""
        if self._trial is not None and not self._closed:
            self._closed = True
            try:
                self._trial.close(self.folder)
            except LabError as error:
                self.record_trouble(error)

    def _blame_a_flawed_node(self) -> None:
        """Only for a bad outcome, because the flaw is often harmless."""
        flaw = second_shim_before_any_fault(self.history)
        if flaw and not at_best(self.history).is_green:
            self.history.add(flaw)

    def _has_new_violation(self) -> bool:
        declared = {name for bug in self._known_bugs for name in bug.checks}
        return not violated_checks(self.history) <= declared

    def _start(self) -> Trial:
        if self.history.of(Trouble):
            raise LabError("the lab did not start")
        template = self._template()
        # Begun again, so that neither its clock nor ours counts the time of a build.
        self.history = self._new_history(self._past)
        self._started = time.monotonic()
        return Trial(template, template.restore(), self.history, self._planned, self._known_bugs)

    def _new_history(self, past: Sequence[Entry] = ()) -> History:
        self.folder.mkdir(exist_ok=True)
        return History.continuing(past, self.folder / "history.jsonl")

    def _continue_with(self, phase: Callable[[Trial], None]) -> None:
        if self._trial is not None and not self.lost_its_lab:
            phase(self._trial)
