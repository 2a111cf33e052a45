"""One pass over a restored cluster: steps go in, and a history comes out."""

import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from kubefault.errors import GuestTooSlow, KubefaultError, LabError, StepFailed
from kubefault.judge.conditions import BaseCondition
from kubefault.judge.findings import Finding
from kubefault.judge.history import (
    Began,
    CensusTaken,
    Checked,
    Ended,
    FaultReport,
    History,
    Json,
    LeftBehind,
    StepBegan,
    StepEnded,
    Trouble,
    Window,
)
from kubefault.judge.leftovers import settled
from kubefault.judge.phrases import abridged
from kubefault.judge.proofs import violated_checks
from kubefault.lab.cluster import Cluster
from kubefault.lab.evidence import gather_logs
from kubefault.lab.installs import Installs
from kubefault.lab.readiness import wait_for_api_server
from kubefault.lab.speed import slowness_of
from kubefault.node.channel import Completed
from kubefault.progress import chore, log, still_going
from kubefault.providers.base import last_words
from kubefault.record.api import ApiError
from kubefault.record.observer import Observer
from kubefault.run import actions
from kubefault.run.early_end import faults_have_played_out, is_the_last_word
from kubefault.run.faults import Faults
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.signatures import Signatures
from kubefault.run.windows import Windows
from kubefault.scenario.implicit_steps import AssertStep, CommandStep, IdleStep, is_pause
from kubefault.scenario.steps import (
    Action,
    ApplyStep,
    BaseStep,
    CheckStep,
    FaultStep,
    FileStep,
    KubectlStep,
    PodStep,
    ShellStep,
    TrafficStep,
    UndoStep,
    WaitStep,
)

_KEPT_OUTPUT = 4096
_NO_OUTPUT = Completed(0, "", "")
_SHORTEST_PAUSE = 0.2
_FRESH_CENSUS_SECONDS = 1


class Trial:
    """The cluster is as `start` left it, and `history` begins with that past."""

    def __init__(self, start: Checkpoint, cluster: Cluster, history: History, plan: Plan) -> None:
        self.cluster, self.history, self._planned = cluster, history, plan.steps
        self.steps, self.results = list(start.steps), list(start.results)
        try:
            self._begin(start)
            self._observe(plan)
            if self.steps:
                self._resume()
        except BaseException as error:
            if hasattr(self, "observer"):
                self.observer.stop()
            cluster.close()
            if isinstance(error, ApiError):
                raise LabError(f"the restored cluster does not answer: {error}") from error
            raise
        self._idle_since = history.now()

    def perform(self, step: BaseStep) -> Completed:
        """A step that fails raises, and is on record."""
        log.info("%5.0f s  %s", self.history.now(), step.label)
        index = self._began(step, self.history.now())
        try:
            with (
                self.recording_trouble(f"step {index + 1} ({step.label})"),
                still_going(step.label),
            ):
                result = self._dispatch(step.allowing_for(self._slowness), index) or _NO_OUTPUT
        finally:
            self._idle_since = self.history.now()
        if _disturbs(step):
            self._windows.disturb()
        return self._ended(index, result)

    def call_off(self, step: BaseStep) -> None:
        if isinstance(step, CheckStep):
            self._windows.call_off(step)

    def note_pause(self) -> None:
        """The time since the last step becomes one, so that a control can wait as long."""
        if (seconds := self.history.now() - self._idle_since) >= _SHORTEST_PAUSE:
            self._ended(self._began(IdleStep(idle=seconds), self._idle_since), _NO_OUTPUT)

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

    def record_signatures(self) -> None:
        with self._after_the_steps("taking down traps and looking for known bugs' signatures"):
            self._faults.disarm()
            self._signatures.record(self.history)

    def take_stock(self) -> None:
        with self._after_the_steps("looking for what was left behind"):
            self.history.add(self._just_found_clean() or self.left_behind())

    def finish(self) -> None:
        """Gather the last proofs, and undo what is still active."""
        with self._after_the_steps("gathering the last proofs and undoing the faults"):
            self.observer.traffic.read_all()
            self._faults.finish()
            self.history.add(Ended(at=self.history.now()))

    def suspend(self, to_be_judged: Sequence[BaseCondition]) -> None:
        """Completes the history, so that another trial can go on from it and a snapshot."""
        # That one cannot begin without the API server, which a fault may have just restarted.
        wait_for_api_server(self.cluster)
        now = self.history.now()
        for condition in to_be_judged:
            if not condition.is_sampled_on_demand:
                self.observer.catch_up(condition, now)

    def close(self, logs: Path) -> None:
        with chore("gathering the logs and shutting the lab down"):
            self.observer.stop()
            violated, since = bool(violated_checks(self.history)), self.observer.clocks.earliest
            with self.cluster:
                gather_logs(self.cluster, since, logs, for_upstream=violated)

    @contextmanager
    def _after_the_steps(self, doing: str) -> Iterator[None]:
        with suppress(KubefaultError), self.recording_trouble("after the steps"), chore(doing):
            yield

    def _just_found_clean(self) -> LeftBehind | None:
        """A check of leftovers that was the last step has taken the census already."""
        if not (self.steps and isinstance(self.steps[-1], CheckStep)):
            return None
        done = max(entry.at for entry in self.history.of(StepBegan, FaultReport))
        for census in self.history.of(CensusTaken)[-1:]:
            is_fresh = self.history.now() - census.at - census.seconds < _FRESH_CENSUS_SECONDS
            if is_fresh and census.at > done and not (census.found or census.error):
                return LeftBehind(at=census.at, found=[], error="")
        return None

    def _begin(self, start: Checkpoint) -> None:
        snapshot = start.snapshot
        caveats = [text for step in snapshot.spec.steps for text in step.caveats]
        self._lab = snapshot.describe(self.cluster)
        self._slowness = slowness_of(self.cluster.node())
        self.history.add(
            Began(
                at=self.history.now(),
                epoch=self.history.epoch,
                lab=self._lab,
                settings=snapshot.spec.departures,
                setup=snapshot.setup,
                setup_library=snapshot.spec.parts.library if snapshot.setup else "",
                caveats=[*caveats, *_pause_in(start)],
                slowness=self._slowness,
            )
        )

    def _observe(self, plan: Plan) -> None:
        cluster, history = self.cluster, self.history
        self._installs = Installs(cluster)
        self.observer = Observer(cluster.nodes, cluster.api, history, self._installs.unexplained)
        declared = [bug for bug in plan.known_bugs if bug.applies_to(self._lab)]
        for condition in replace(plan, known_bugs=declared).conditions:
            self.observer.watch(condition)
        if not plan.steps:
            self.observer.expect_anything()
        checks = [step for step in plan.steps if isinstance(step, CheckStep)]
        self._windows = Windows(self.observer, history, [c for c in checks if c not in self.steps])
        self._faults = Faults(
            cluster, self.observer, history, self._installs, self._windows.disturb
        )
        self._signatures = Signatures(declared, self.observer, self._windows)
        self._declared_checks = {n for bug in declared for n in bug.checks if not plan.is_control}
        if not any(map(_opens_the_window, plan.steps)):
            self._signatures.start_looking()

    def _resume(self) -> None:
        # The earlier lines of the journal are in the history.
        self.observer.clocks.earliest = time.time()
        self._windows.reopen(self.steps)
        if any(map(_opens_the_window, self.steps)):
            self._signatures.start_looking()

    def _began(self, step: BaseStep, at: float) -> int:
        index = len(self.steps)
        self.steps.append(step)
        self.results.append(_NO_OUTPUT)
        self.history.add(StepBegan(at=at, index=index, step=step.plain(), role=_role_of(step)))
        return index

    def _ended(self, index: int, result: Completed) -> Completed:
        self.results[index], self._idle_since = result, self.history.now()
        output = result.stdout[-_KEPT_OUTPUT:]
        self.history.add(
            StepEnded(at=self._idle_since, index=index, output=output, exit=result.exit)
        )
        return result

    def _dispatch(self, step: BaseStep, index: int) -> Completed | None:
        self._faults.settle()
        if _opens_the_window(step):
            self._windows.before_fault(step.round, setup=not _is_a_real_fault(step))
            self._signatures.start_looking()
        match step:
            case PodStep():
                self._apply(step, actions.manifests_of(step))
                if step.pod.wait:
                    self._wait(actions.readiness_of(step))
            case ApplyStep():
                self._apply(step, step.apply)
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
            case CommandStep():
                node = self.cluster.node(step.node)
                return node.run(step.command, seconds=step.within, env=step.env)
            case WaitStep():
                self._wait(step)
            case TrafficStep():
                actions.send_traffic(self.cluster, step, self.history)
            case FaultStep(when=None):
                self._faults.inject(step, index)
            case FaultStep():
                self._faults.lie_in_wait(step, index)
            case UndoStep():
                self._faults.undo(step.undo)
            case IdleStep(trap=None):
                time.sleep(step.idle)
            case IdleStep():
                self._faults.hold_instead(step, index)
            case CheckStep():
                self._check(step, index)
            case AssertStep():
                self._assert(step)
        return None

    def _apply(self, step: Action, manifests: list[Json]) -> None:
        actions.apply(self.cluster, step, manifests, self._lab["kubernetes"], self.steps)

    def _wait(self, step: WaitStep) -> None:
        check = CheckStep(
            check="wait",
            eventually=step.wait,
            within=step.within,
            since=step.since,
            round=step.round,
        )
        finding, is_hopeless = self._windows.wait(check)
        if finding.verdict != "held":
            when = "early, as it can never succeed" if is_hopeless else f"after {step.within:g} s"
            raise StepFailed(f"gave up {when}; last seen: {finding.evidence}")

    def _check(self, step: CheckStep, index: int) -> None:
        def may_end() -> bool:
            is_over = faults_have_played_out(self.steps, self.history)
            return is_over and self._signatures.are_all_seen()

        log.info("%9sexpected: %s", "", abridged(step.expectation, 300))
        is_last = step.eventually is None and is_the_last_word(step, self._planned[index:])
        finding, window = self._windows.run(step, may_end if is_last else None)
        self._faults.confirm(step.check)
        if finding.verdict == "violated" and step.eventually is not None:
            self._rule_out_slowness(step, window)
        if step.round:
            finding = replace(finding, evidence=f"in {step.round}: {finding.evidence}")
        self._checked(step.check, finding, window)
        self._signatures.drop_those_seen()

    def _assert(self, step: AssertStep) -> None:
        self._faults.confirm(step.check)
        now = self.history.now()
        finding = Finding("held" if step.held else "violated", step.evidence)
        self._checked(step.check, finding, Window(opened=now, reached=now, until=now, baseline=now))

    def _checked(self, name: str, finding: Finding, window: Window) -> None:
        verdict, evidence, now = finding.verdict, finding.evidence, self.history.now()
        log.info("%9s%s: %s", "", verdict, evidence)
        self.history.add(
            Checked(
                at=now,
                name=name,
                verdict=verdict,
                evidence=evidence,
                window=window,
                manners=finding.manners,
            )
        )

    def _rule_out_slowness(self, step: CheckStep, window: Window) -> None:
        """Only for the first violation that no known bug declares, since some bugs are delays."""
        declared = self._declared_checks
        is_first = step.check not in declared and violated_checks(self.history) <= declared
        allowed = step.seconds * self._slowness
        if not (is_first and self._slowness > 1):
            return
        slow = f"this guest is {self._slowness:g} times as slow as usual"
        log.info("%9snot within %g s; %s, so watching until %g s", "", step.seconds, slow, allowed)
        if self._windows.holds_late(step, window, allowed):
            raise GuestTooSlow(
                f"it came true after its {step.seconds:g} s but within {allowed:g} s, "
                f"on a guest that is {self._slowness:g} times as slow as usual"
            )


def _pause_in(start: Checkpoint) -> Iterator[str]:
    if start.saved is not None:
        yield (
            f"The node was saved after step {len(start.steps)}, and restored "
            f"{time.time() - start.saved:.0f} s later. Its clock jumped by that pause, "
            "which the times of this test leave out."
        )


def _role_of(step: BaseStep) -> Literal["cause", "stand-in"] | None:
    if isinstance(step, IdleStep) and step.instead_of in ("fault", "cause"):
        return "stand-in"
    return "cause" if step.is_cause else None


def _opens_the_window(step: BaseStep) -> bool:
    return isinstance(step, FaultStep) or _role_of(step) is not None


def _is_a_real_fault(step: BaseStep) -> bool:
    if isinstance(step, IdleStep):
        return step.instead_of == "fault"
    return isinstance(step, FaultStep) and not step.setup


def _disturbs(step: BaseStep) -> bool:
    return isinstance(step, Action) and not (
        isinstance(step, WaitStep | PodStep | TrafficStep) or is_pause(step)
    )
