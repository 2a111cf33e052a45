"""One pass over a restored cluster: steps go in, and a history comes out."""

import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kubefault.errors import GuestTooSlow, KubefaultError, LabError, StepFailed
from kubefault.judge.conditions import BaseCondition
from kubefault.judge.history import (
    Began,
    CensusTaken,
    Checked,
    Ended,
    FaultBegan,
    History,
    LeftBehind,
    StepBegan,
    StepEnded,
    Trouble,
    Window,
)
from kubefault.judge.leftovers import settled
from kubefault.judge.verdict import violated_checks
from kubefault.lab.cluster import Cluster
from kubefault.lab.evidence import gather_logs
from kubefault.lab.injection import Injection
from kubefault.lab.installs import Installs
from kubefault.lab.speed import slowness_of
from kubefault.lab.template import Template
from kubefault.progress import log, still_going
from kubefault.providers.base import last_words
from kubefault.record.api import ApiError
from kubefault.record.observer import Observer
from kubefault.run import actions
from kubefault.run.signatures import Signatures
from kubefault.run.windows import Windows
from kubefault.scenario.model import Reproduces
from kubefault.scenario.steps import (
    ApplyStep,
    BaseStep,
    CheckStep,
    FaultStep,
    FileStep,
    IdleStep,
    KubectlStep,
    PodStep,
    ShellStep,
    UndoStep,
    WaitStep,
)

_KEPT_OUTPUT = 4096


class Trial:
    """`planned` are the steps known in advance, whose windows can open before they are reached.

    If `history` has some of them already, the cluster is as they left it.
    """

    def __init__(
        self,
        template: Template,
        cluster: Cluster,
        history: History,
        planned: Sequence[BaseStep],
        known_bugs: Sequence[Reproduces],
    ) -> None:
        self.cluster, self.history = cluster, history
        self.steps = list(planned[: len(history.of(StepEnded))])
        self._faults: list[tuple[FaultStep, Injection]] = []
        try:
            self._lab = template.describe(cluster)
            self._slowness = slowness_of(cluster.node())
            history.add(
                Began(
                    at=history.now(),
                    epoch=history.epoch,
                    lab=self._lab,
                    settings=template.spec.departures,
                    slowness=self._slowness,
                )
            )
            self._installs = Installs(cluster)
            self.observer = Observer(
                cluster.nodes, cluster.api, history, self._installs.unexplained
            )
            checks = [step for step in planned if isinstance(step, CheckStep)]
            self._windows = Windows(self.observer, history, checks)
            declared = [bug for bug in known_bugs if bug.applies_to(self._lab)]
            self._declared_checks = {name for bug in declared for name in bug.checks}
            self._signatures = Signatures(declared, self.observer, self._windows)
            for step in planned:
                if isinstance(step, WaitStep):
                    self.observer.watch(step.wait)
            if not planned:
                self.observer.processes.acquire()  # any check may be coming
            if not any(isinstance(step, FaultStep) for step in planned):
                self._signatures.start_looking()
            if self.steps:
                self._resume()
        except BaseException as error:
            cluster.close()
            if isinstance(error, ApiError):
                raise LabError(f"the restored cluster does not answer: {error}") from error
            raise

    def perform(self, step: BaseStep) -> str:
        """Returns what the step printed. A step that fails raises, and is on record."""
        index = len(self.steps)
        self.steps.append(step)
        log.info("%5.0f s  %s", self.history.now(), step.title)
        self.history.add(StepBegan(at=self.history.now(), index=index, step=step.plain()))
        with self.recording_trouble(f"step {index + 1} ({step.title})"), still_going(step.title):
            output = self._dispatch(step.allowing_for(self._slowness), index) or ""
        self.history.add(
            StepEnded(at=self.history.now(), index=index, output=output[-_KEPT_OUTPUT:])
        )
        return output

    @contextmanager
    def recording_trouble(self, doing: str) -> Iterator[None]:
        try:
            yield
        except KubefaultError as error:
            told = error
            if isinstance(error, LabError):
                told = LabError(f"{error}{last_words(list(self.cluster.machines.values()))}")
            # A guest that is too slow was so from the start, and no earlier check counts either.
            at = 0 if isinstance(error, GuestTooSlow) else self.history.now()
            self.history.add(Trouble.of(told, at, doing))
            raise

    def left_behind(self) -> LeftBehind:
        """Take the census until it is clean, or until what it finds has outlasted cleanup."""
        self.observer.census.look_now()
        # Timed as a finding's age is, so that a slow node cannot pass for a clean one.
        deadline = self.history.now() + 60
        while True:
            *_, (census, lasting) = settled(self.history.of(CensusTaken))
            if lasting == census.found or census.at > deadline:
                return LeftBehind(at=census.at, found=lasting, error=census.error)
            time.sleep(2)
            self.observer.census.look_now()

    def take_stock(self) -> None:
        with suppress(KubefaultError), self.recording_trouble("after the steps"):
            self._signatures.record(self.history)
            self.history.add(self.left_behind())

    def finish(self) -> None:
        """Gather the last proofs, and undo what is still active."""
        with suppress(KubefaultError), self.recording_trouble("after the steps"):
            for _, injection in reversed(self._faults):
                injection.seek_witness()
                if injection.needs_undo:
                    with suppress(StepFailed):  # on record; the other faults are still undone
                        injection.undo()
            self.history.add(Ended(at=self.history.now()))

    @contextmanager
    def until_suspended(self, to_be_judged: Sequence[BaseCondition]) -> Iterator[None]:
        """Then completes the history, so that another trial can go on from it and a snapshot."""
        try:
            yield
            for condition in to_be_judged:
                self.observer.catch_up(condition)
        finally:
            self.observer.stop()

    def close(self, logs: Path) -> None:
        self.observer.stop()
        violated = bool(violated_checks(self.history))
        with self.cluster:
            gather_logs(self.cluster, self.observer.clocks.earliest, logs, for_upstream=violated)

    def _resume(self) -> None:
        # The earlier lines of the journal are in the history.
        self.observer.clocks.earliest = time.time()
        self._windows.reopen()
        if self.history.of(FaultBegan):
            self._signatures.start_looking()

    def _dispatch(self, step: BaseStep, index: int) -> str | None:
        match step:
            case PodStep():
                manifest = actions.manifest_of(step)
                actions.apply(self.cluster, step, [manifest], self._lab["kubernetes"])
                if step.pod.wait:
                    self._wait(actions.readiness_of(step))
            case ApplyStep():
                actions.apply(self.cluster, step, step.apply, self._lab["kubernetes"])
            case KubectlStep():
                return actions.run_script(
                    self.cluster, step, shlex.join(["kubectl", *step.kubectl])
                )
            case FileStep():
                with self._installs.by(step):
                    actions.write_file(self.cluster, step)
            case ShellStep():
                with self._installs.by(step):
                    return actions.run_script(self.cluster, step, step.shell)
            case WaitStep():
                self._wait(step)
            case FaultStep():
                self._inject(step, index)
            case UndoStep():
                self._undo(step)
            case IdleStep():
                self._windows.before_fault(setup=False)
                time.sleep(step.idle)
            case CheckStep():
                self._check(step)
        return None

    def _wait(self, step: WaitStep) -> None:
        check = CheckStep(check="wait", eventually=step.wait, within=step.within, since=step.since)
        finding, _ = self._windows.run(check)
        if finding.verdict != "held":
            raise StepFailed(f"gave up after {step.within:g} s; last seen: {finding.evidence}")

    def _inject(self, step: FaultStep, index: int) -> None:
        node = self.cluster.node(step.node)
        injection = Injection(step.fault, node, self.observer, self.history, index, step.seconds)
        self._windows.before_fault(setup=step.setup)
        self._signatures.start_looking()
        self._faults.append((step, injection))
        with self._installs.by(injection):
            injection.inject(setup=step.setup)

    def _undo(self, step: UndoStep) -> None:
        for fault, injection in reversed(self._faults):
            if fault.answers_to(step.undo) and injection.needs_undo:
                injection.undo()

    def _check(self, step: CheckStep) -> None:
        finding, window = self._windows.run(step)
        for _, injection in self._faults:
            injection.confirm(step.check)
        if finding.verdict == "violated" and step.eventually is not None:
            self._rule_out_slowness(step, window)
        log.info("%9s%s: %s", "", finding.verdict, finding.evidence)
        self.history.add(
            Checked(
                at=self.history.now(),
                name=step.check,
                verdict=finding.verdict,
                evidence=finding.evidence,
                window=window,
            )
        )
        self._signatures.drop_those_seen()

    def _rule_out_slowness(self, step: CheckStep, window: Window) -> None:
        """Only for the first violation that no known bug declares, since some bugs are delays."""
        declared = self._declared_checks
        is_first = step.check not in declared and violated_checks(self.history) <= declared
        allowed = step.seconds * self._slowness
        if is_first and self._slowness > 1 and self._windows.holds_late(step, window, allowed):
            raise GuestTooSlow(
                f"it came true after its {step.seconds:g} s but within {allowed:g} s, "
                f"on a guest that is {self._slowness:g} times as slow as usual"
            )
