"""One attempt at a test: its trial, and the controls and repeats that a violation calls for."""

import shutil
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from kubefault.errors import KubefaultError
from kubefault.judge.blame import Pair, counts_of
from kubefault.judge.history import (
    Checked,
    FaultBegan,
    Json,
    KnownBug,
    Trouble,
)
from kubefault.judge.proofs import has_armed_trap, violated_checks
from kubefault.judge.second_shims import second_shim_before_any_fault
from kubefault.judge.verdict import Judgement, at_best, judge, needs_control, suspects
from kubefault.lab.cluster import Cluster
from kubefault.progress import log
from kubefault.record.secrets.places import note_secrets
from kubefault.run.control import Control, as_far_as_needed
from kubefault.run.kept_setups import KeptSetUp
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.take import Play, Replay, StopsBefore, Take, advance
from kubefault.run.trial import Trial
from kubefault.scenario.implicit_steps import AssertStep, is_pause
from kubefault.scenario.steps import BaseStep, CheckStep, FaultStep


class _NothingToSave(Exception):
    """The set-up failed or was quick, so its trial has run to the end."""


class Attempt:
    """`take` is the one that is running, which is what a Python test's fixtures act on.

    The first trial and its control may go on from a `shortcut`. A confirmation begins at `start`,
    so that what happened by chance before that snapshot, or through it, cannot confirm itself.
    """

    def __init__(
        self,
        start: Callable[[], Checkpoint],
        plan: Plan,
        folder: Path,
        shortcut: Checkpoint | None = None,
    ) -> None:
        self.folder, self._plan = folder, plan
        self._start = cache(start)
        self._first_start = cache(lambda: shortcut or self._timed(self._start))
        self.first = self.take = Take(self._first_start, plan, folder)
        self.is_held = False
        self._play: Play = Replay(plan.steps)
        self._takes = [self.first]
        self._started = time.monotonic()
        self._is_closed = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def lost_its_lab(self) -> bool:
        return any(take.lost_its_lab for take in self._takes)

    def run(self, play: Play | None = None) -> None:
        """The planned steps, unless there is a Python function to play."""
        self._play = play or self._play
        self.first.play(self._play)

    def run_from(self, set_up: KeptSetUp) -> None:
        """The planned steps, from a set-up that an earlier run has saved, or else saving it."""
        try:
            lab = self._first_start().snapshot
            saved = set_up.find(lab) or set_up.save(lab, partial(self._set_up_on, set_up))
        except _NothingToSave:
            return
        except KubefaultError as error:
            if self.first.has_begun:
                raise
            log.info("going on without a saved set-up: %s", str(error).partition("\n")[0])
        else:
            self._first_start = cache(lambda: saved)
            self._replace_the_first(Take(self._first_start, self._plan, self.folder))
        self.run()

    def screen(self) -> Judgement:
        """The planned steps, up to a violation that no known bug declares, and no control."""
        declared = {name for bug in self._plan.known_bugs for name in bug.checks}
        self.first.play(self._play, lambda take, _: not violated_checks(take.history) <= declared)
        self._finish(self.first, Trial.record_signatures, Trial.take_stock, Trial.finish)
        self.close()
        return judge(self.first.history)

    def conclude(
        self, further_pairs: int, worth_holding: Callable[[Judgement], bool] = lambda _: False
    ) -> Judgement:
        """A lab that is worth holding stays as it is until `close`, with no undo and no control."""
        first = self.first
        for phases in ([Trial.record_signatures, Trial.take_stock], [Trial.finish]):
            first.go_on_to(*phases)
            if first.has_begun and worth_holding(best := at_best(first.history)):
                self.is_held = True
                reason = f"{best.reason}; the lab was left as it is, with no control"
                outcome = "failed" if best.is_green else best.outcome
                return Judgement(
                    "inconclusive", outcome, reason, not_reproduced=best.not_reproduced
                )
        self._finish(first)
        judgement = self._blame(further_pairs) if needs_control(first.history) else None
        self.close()
        return judgement or judge(first.history)

    def close(self) -> None:
        for take in self._takes:
            take.close()
        self.take = self.first
        if not self._is_closed:
            self._is_closed = True
            secrets: list[Json] = [secret for take in self._takes for secret in take.secrets]
            note_secrets(self.folder, secrets)

    def _set_up_on(self, set_up: KeptSetUp, cluster: Cluster) -> Take:
        """This is the first trial unless it stops to be saved, so no step is taken twice."""
        plan = replace(self._plan, foreseen=self._plan.conditions)
        take = Take(self._start, plan, self.folder, restore=lambda _: cluster)
        self._replace_the_first(take)
        try:
            take.play(self._play, lambda take, _: set_up.is_due(take))
            if not take.was_stopped:
                take.go_on_to(Trial.record_signatures, Trial.take_stock, Trial.finish)
                raise _NothingToSave
            log.info("saving the node after step %d, for the next run too", len(take.asked))
            take.trial.suspend(plan.conditions)
            return take
        finally:
            if take.was_stopped:
                take.trial.observer.stop()
                take.history.stop_writing()
                self._replace_the_first(Take(self._start, self._plan, self.folder))
            else:
                take.close()

    def _replace_the_first(self, take: Take) -> None:
        (self.folder / "history.jsonl").write_bytes(b"")
        self.first = self.take = self._takes[0] = take

    def _blame(self, further_pairs: int) -> Judgement:
        history = self.first.history
        log.info("the control: the same steps without the fault")
        control = self._control_of(self.first, self._first_start, violated_checks(history))
        first = Pair(history, control.history)
        names = {check.name for check in suspects(history, control.history)}
        further: list[Pair] = []
        while len(further) < further_pairs and any(
            not counts_of(name, first, further).violated_in_controls for name in names
        ):
            log.info("confirming the violation: pair %d of %d", len(further) + 1, further_pairs)
            further.append(self._forked_pair(self.folder / f"again-{len(further) + 1}", names))
        return judge(history, control.history, further)

    def _forked_pair(self, folder: Path, names: Collection[str]) -> Pair:
        plan = replace(self._plan, foreseen=Plan(self.first.steps).conditions)
        pair, has_strayed = self._fork(folder, names, plan, self._play)
        if has_strayed and not _needs_its_function(self.first, names):
            log.info("the test begins differently each time; its first run is replayed instead")
            steps = [step for step in self.first.steps if not isinstance(step, AssertStep)]
            shutil.rmtree(folder)
            pair, _ = self._fork(folder, names, replace(plan, steps=steps), Replay(steps))
        return pair

    def _fork(
        self, folder: Path, names: Collection[str], plan: Plan, play: Play
    ) -> tuple[Pair, bool]:
        """A trial and its control from one snapshot, so that chance before it is the same."""
        forks: list[Checkpoint] = []

        @cache
        def fork() -> Checkpoint:
            if _is_fork(next(step for step in self.first.steps if not is_pause(step))):
                return self._start()
            log.info("saving the lab as it is before the first fault")
            forks.append(advance(self._start(), plan, up_to_the_fork))
            return forks[0]

        def up_to_the_fork(take: Take) -> None:
            self._perform(take, play, lambda _, step: _is_fork(step))

        try:
            trial = Take(fork, plan, folder)
            self._takes.append(trial)
            trial.play(Take.prepare)  # by itself, because making the fork plays the test too
            if not trial.history.of(Trouble):
                self._perform(trial, play, _once_checked(names))
            self._finish(trial, Trial.finish)
            if not (reached := {c.name for c in trial.history.of(Checked)}.intersection(names)):
                return Pair(trial.history), trial.has_strayed
            log.info("its control, from the same snapshot")
            return Pair(trial.history, self._control_of(trial, fork, reached).history), False
        finally:
            for take in self._takes:
                take.close()
            for saved in forks:
                saved.snapshot.discard()

    def _control_of(
        self, trial: Take, start: Callable[[], Checkpoint], checks: Collection[str]
    ) -> Take:
        assert trial.folder is not None
        bugs = [bug for bug in trial.history.of(KnownBug) if bug.shown is not False]
        is_declared = {name for bug in bugs for name in bug.checks} >= set(checks)
        control = Control(trial.steps, trial.history, keeps_pace=not is_declared)
        plan = replace(
            trial.plan, is_control=True, known_bugs=trial.plan.known_bugs if bugs else ()
        )
        play = self._play
        if not _needs_its_function(trial, checks):
            steps = as_far_as_needed(trial.steps, trial.history, checks)
            steps = [step for step in steps if not isinstance(step, AssertStep)]
            plan, play = replace(plan, steps=list(map(control.instead_of, steps))), Replay(steps)
        self._takes.append(take := Take(start, plan, trial.folder / "control", control=control))
        self._perform(take, play)
        self._finish(take, Trial.record_signatures, Trial.finish)
        return take

    def _perform(self, take: Take, play: Play, stop: StopsBefore = lambda *_: False) -> None:
        self.take = take
        take.play(play, stop)

    def _finish(self, take: Take, *phases: Callable[[Trial], None]) -> None:
        take.go_on_to(*phases)
        take.close()
        # Only for a bad outcome, because the flaw is often harmless.
        if flaw := second_shim_before_any_fault(take.history):
            is_bad = not at_best(take.history).is_green
            if violated_checks(take.history) if take.plan.is_control else is_bad:
                take.history.add(flaw)

    def _timed(self, start: Callable[[], Checkpoint]) -> Checkpoint:
        checkpoint = start()
        self._started = time.monotonic()  # a build is not part of the test
        return checkpoint


def _is_fork(step: BaseStep) -> bool:
    return step.is_cause or (isinstance(step, FaultStep) and step.lasts)


def _needs_its_function(trial: Take, checks: Collection[str]) -> bool:
    """Steps can be replayed. An `assert` cannot."""
    return any(isinstance(step, AssertStep) and step.check in checks for step in trial.steps)


def _once_checked(names: Collection[str]) -> StopsBefore:
    def is_over(take: Take, step: BaseStep) -> bool:
        may_need_proof = any("witness" in fault.scripts for fault in take.history.of(FaultBegan))
        settled = {check.name for check in take.history.of(Checked)}
        if step.round:
            # What has held so far may yet fail in a later round.
            group = [s for s in take.asked if s.round and s.round.group == step.round.group]
            repeated = {s.check for s in group if isinstance(s, CheckStep)}
            settled -= repeated - violated_checks(take.history)
        may_need_proof |= has_armed_trap(take.history)
        return not may_need_proof and settled >= set(names)

    return is_over
