"""What YAML and Python tests share: their labs, and what pytest adds to the runner."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pytest

from kubefault.host.signals import sigterm_as_ctrl_c
from kubefault.judge.verdict import Judgement
from kubefault.lab.placement import placements
from kubefault.lab.spec import LabSpec
from kubefault.plugin.interruptions import leave_results
from kubefault.plugin.options import lab_settings, own_binaries
from kubefault.plugin.reporting import CHECKPOINTS, LAB_TEST, Reporter
from kubefault.plugin.resuming import has_verdict
from kubefault.plugin.sources import address_of, name_of
from kubefault.run.checkpoints import Checkpoints
from kubefault.run.fingerprints import Fingerprints
from kubefault.run.kept_setups import MOST_KEPT, KeptSetUp, prune_set_ups, set_up_to_keep
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.results import AttemptResult, Item
from kubefault.run.runner import Attempts, Job, Runner
from kubefault.run.shared_starts import shared_start
from kubefault.run.take import Play
from kubefault.scenario.model import Reproduces
from kubefault.scenario.requirements import Requirements

_RUNNER = pytest.StashKey[Runner]()
_FINGERPRINTS = pytest.StashKey[Fingerprints]()


@dataclass(frozen=True)
class Case:
    """One run of a test on one lab."""

    spec: LabSpec
    suffix: str
    marks: list[pytest.MarkDecorator]
    known_bugs: Sequence[Reproduces]


def cases(
    config: pytest.Config,
    lab: Requirements,
    bugs: Sequence[Reproduces],
    replaced: Sequence[str] = (),
) -> Iterator[Case]:
    repeats = config.getoption("lab_repeat")
    known_bugs = () if config.getoption("lab_expect_fixed") else bugs
    for placement in placements(lab, lab_settings(config), own_binaries(config), replaced):
        marks = [pytest.mark.skip(reason=placement.obstacle)] if placement.obstacle else []
        for repeat in range(1, repeats + 1):
            yield Case(placement.spec, f",{repeat}of{repeats}" * (repeats > 1), marks, known_bugs)


class LabTest:
    def __init__(self, item: pytest.Item, job: Job, code: str = "") -> None:
        self._item, self._code = item, code
        self._config = config = item.config
        self._reporter: Reporter = config.pluginmanager.getplugin(Reporter.NAME)
        runner = Runner(self._reporter.create_folder, self._reporter.among_its_repeats)
        self.attempts = Attempts(config.stash.setdefault(_RUNNER, runner), job)
        self._is_reported = False

    @property
    def results(self) -> list[AttemptResult]:
        return self.attempts.results

    @property
    def fingerprint(self) -> str:
        job, known = self.attempts.job, self._config.stash.setdefault(_FINGERPRINTS, Fingerprints())
        return known.of(job.identity.spec, job.plan, self._code)

    @contextmanager
    def running(self) -> Iterator[None]:
        with sigterm_as_ctrl_c(), self._reporter.showing_progress(), closing(self.attempts):
            try:
                yield
            except KeyboardInterrupt:
                if not self._is_reported:
                    reason = "interrupted before its verdict"
                    self.attempts.record(Judgement("inconclusive", "error", reason))
                    leave_results(self._reporter.create_folder(), self._signed(failed=True))
                raise

    def run_and_judge(self, new_play: Callable[[], Play] | None = None) -> AttemptResult:
        pairs = self._config.getoption("lab_confirm")
        checkpoints, start = self._checkpoints, self._start()
        set_up = None if start else self._set_up_to_keep()
        is_suspect = False
        try:
            result = self.attempts.conclude(
                pairs,
                new_play=new_play,
                worth_holding=self._is_worth_holding,
                start=start,
                set_up=set_up,
            )
            if result["attempt"] > 1:
                checkpoints.close()  # its snapshot may be what failed
            if not (set_up and set_up.is_in_use):  # or the next test would save it again
                steps = self.attempts.job.plan.steps
                checkpoints.learn_from(steps, self.attempts.current.first.history)
            is_suspect = _may_be_the_snapshots_doing(result)
        finally:
            if set_up:
                set_up.release(forget=is_suspect)
        if self.attempts.current.is_held and self._config.getoption("lab_keep"):
            result["kept"] = self.attempts.current.first.trial.cluster.keep().directions
        return result

    def results_for(
        self, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> list[AttemptResult]:
        """The results, in the phase that decided the test. What pytest saw has the last word."""
        if call.when == "teardown" or (call.when == "setup" and report.passed):
            return []
        if call.excinfo is not None:
            said = str(call.excinfo.value).strip() or call.excinfo.typename
            skipped = call.excinfo.errisinstance(pytest.skip.Exception)
            if not self.results:
                self.attempts.record(
                    Judgement("inconclusive", "skipped" if skipped else "error", said)
                )
            elif skipped or self.results[-1]["outcome"] in ("passed", "reproduced"):
                self.results[-1] |= {"outcome": "skipped" if skipped else "failed", "reason": said}
            if self.results[-1]["outcome"] == "error" and hasattr(report, "wasxfail"):
                # An expected failure excuses a violation, never a test that could not tell.
                del report.wasxfail
                report.outcome = "failed"
        self._is_reported = True
        return self._signed(failed=report.failed)

    @property
    def _checkpoints(self) -> Checkpoints:
        stash = self._config.stash
        if CHECKPOINTS not in stash:
            stash[CHECKPOINTS] = Checkpoints(stash[_RUNNER].snapshot_of)
            prune_set_ups()
        return stash[CHECKPOINTS]

    def _start(self) -> Checkpoint | None:
        """Repeats are meant to be independent, and a lab that is kept outlives any snapshot."""
        if self._config.getoption("lab_repeat") > 1 or self._config.getoption("lab_keep"):
            return None
        job, workers = (
            self.attempts.job,
            getattr(self._config, "workerinput", {}).get("workercount"),
        )
        spec = job.identity.spec
        return shared_start(self._checkpoints, job.plan, spec, self._following(spec), workers or 1)

    def _set_up_to_keep(self) -> KeptSetUp | None:
        """Only for a person who is working on a few tests, and whose violations are confirmed."""
        option, job = self._config.getoption, self.attempts.job
        if option("lab_fresh") or option("lab_keep") or option("usepdb", False):
            return None
        if option("lab_repeat") > 1 or not option("lab_confirm") or os.environ.get("CI"):
            return None
        tests = (item for item in self._item.session.items if LAB_TEST in item.stash)
        if sum(not item.get_closest_marker("skip") for item in tests) > MOST_KEPT:
            return None
        return set_up_to_keep(job.plan, job.identity.spec)

    def _following(self, spec: LabSpec) -> Iterator[Plan]:
        items = self._item.session.items
        for item in items[items.index(self._item) + 1 :]:
            if item.get_closest_marker("skip"):
                continue
            test = item.stash.get(LAB_TEST, None)
            if test is None or test.attempts.job.identity.spec != spec:
                return
            yield test.attempts.job.plan

    def _signed(self, *, failed: bool) -> list[AttemptResult]:
        for result in self.results:
            result["item"] = Item(
                name=name_of(self._item),
                address=address_of(self._item),
                fingerprint=self.fingerprint if has_verdict(self.results[-1]) else "",
                failed=failed and result is self.results[-1],
            )
        return self.results

    def _is_worth_holding(self, at_best: Judgement) -> bool:
        is_debugging = self._config.getoption("lab_keep") or self._config.getoption("usepdb", False)
        return bool(is_debugging) and not at_best.is_green


def _may_be_the_snapshots_doing(result: AttemptResult) -> bool:
    """A lab that was lost, or a violation that its control shared or no fresh run confirmed."""
    is_unexplained = result["verdict"] == "inconclusive" and "violated" in result["checks"].values()
    return is_unexplained or result["attempt"] > 1


def fail_unless_passed(result: AttemptResult) -> None:
    if result["outcome"] not in ("passed", "reproduced"):
        pytest.fail(f"{result['verdict']}: {result['reason']}", pytrace=False)
