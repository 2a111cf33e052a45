"""What YAML and Python tests share: placing them on labs, attempting them, and their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from kubefault.errors import LabError
from kubefault.judge.history import History
from kubefault.judge.verdict import Judgement
from kubefault.lab.placement import placements
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.plugin.options import lab_settings, own_binaries
from kubefault.plugin.reporting import Reporter
from kubefault.progress import log
from kubefault.run.attempt import Attempt
from kubefault.run.folders import new_test_folder
from kubefault.run.functions import Function
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.results import AttemptResult, Identity, result_of
from kubefault.scenario.model import Reproduces
from kubefault.scenario.requirements import Requirements
from kubefault.scenario.steps import BaseStep

_SNAPSHOTS = pytest.StashKey[dict[str, LabSnapshot | LabError]]()


@dataclass(frozen=True)
class Case:
    """One run of a test on one lab."""

    spec: LabSpec
    suffix: str
    marks: list[pytest.MarkDecorator]
    known_bugs: Sequence[Reproduces]


def cases(config: pytest.Config, lab: Requirements, bugs: Sequence[Reproduces]) -> Iterator[Case]:
    repeats = config.getoption("lab_repeat")
    known_bugs = () if config.getoption("lab_expect_fixed") else bugs
    for placement in placements(lab, lab_settings(config), own_binaries(config)):
        marks = [pytest.mark.skip(reason=placement.obstacle)] if placement.obstacle else []
        for repeat in range(1, repeats + 1):
            yield Case(placement.spec, f",{repeat}of{repeats}" * (repeats > 1), marks, known_bugs)


class LabTest:
    def __init__(
        self, config: pytest.Config, identity: Identity, case: Case, steps: Sequence[BaseStep] = ()
    ) -> None:
        self.identity = identity
        self.function: Function | None = None
        self.results: list[AttemptResult] = []
        self._config, self._case, self._steps = config, case, steps
        self._attempt: Attempt | None = None
        self._reporter: Reporter = config.pluginmanager.getplugin(Reporter.NAME)

    @property
    def attempt(self) -> Attempt:
        if self._attempt is None:
            log.info("%s", self.identity, extra={"gap": "\n"})
            self._reporter.create_folder()
            folder = new_test_folder(self._reporter.folder.path, str(self.identity))
            plan = Plan(self._steps, self._case.known_bugs)
            self._attempt = Attempt(lambda: Checkpoint(self._snapshot()), plan, folder)
        return self._attempt

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._reporter.showing_progress():
            try:
                yield
            finally:
                if self._attempt is not None:
                    self._attempt.close()
                    self._attempt = None  # its history is on disk, and a run has many

    @property
    def raised(self) -> BaseException | None:
        """By a Python test's own code."""
        return self.function.raised if self.function else None

    def run_and_judge(self, run: Callable[[], None]) -> AttemptResult:
        """A test that was lost to a failure of its lab is run again, once."""
        run()
        result = self._judge()
        was_lost = self.attempt.lost_its_lab and not self.attempt.is_held
        if result["verdict"] == "inconclusive" and was_lost and self._is_built:
            self._attempt = None
            run()
            result = self._judge()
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
                self._record(Judgement("inconclusive", "skipped" if skipped else "error", said))
            elif skipped or self.results[-1]["outcome"] in ("passed", "reproduced"):
                self.results[-1] |= {"outcome": "skipped" if skipped else "failed", "reason": said}
            if self.results[-1]["outcome"] == "error" and hasattr(report, "wasxfail"):
                # An expected failure excuses a violation, never a test that could not tell.
                del report.wasxfail
                report.outcome = "failed"
        return self.results

    def _record(self, judgement: Judgement) -> None:
        attempt = self._attempt
        self.results.append(
            result_of(
                self.identity,
                attempt.first.history if attempt else History(),
                judgement,
                attempt=len(self.results) + 1,
                folder=attempt.folder.name if attempt else None,
                seconds=attempt.seconds if attempt else 0,
                lab_error=attempt is not None and attempt.lost_its_lab,
            )
        )

    def _judge(self) -> AttemptResult:
        pairs = self._config.getoption("lab_confirm")
        self._record(self.attempt.conclude(pairs, self._is_worth_holding))
        self.results[-1] = self._reporter.among_its_repeats(self.results[-1])
        if self.attempt.is_held and self._config.getoption("lab_keep"):
            self.results[-1]["kept"] = self.attempt.first.trial.cluster.keep().directions
        return self.results[-1]

    def _is_worth_holding(self, at_best: Judgement) -> bool:
        is_debugging = self._config.getoption("lab_keep") or self._config.getoption("usepdb", False)
        return bool(is_debugging) and not at_best.is_green

    @property
    def _is_built(self) -> bool:
        return isinstance(self._config.stash[_SNAPSHOTS][repr(self._case.spec)], LabSnapshot)

    def _snapshot(self) -> LabSnapshot:
        """A lab that could not be built is not tried again for each of its tests."""
        snapshots, key = self._config.stash.setdefault(_SNAPSHOTS, {}), repr(self._case.spec)
        if key not in snapshots:
            try:
                snapshots[key] = LabSnapshot(self._case.spec)
            except LabError as error:
                snapshots[key] = error
        if isinstance(snapshot := snapshots[key], LabError):
            raise snapshot
        return snapshot


def fail_unless_passed(result: AttemptResult) -> None:
    if result["outcome"] not in ("passed", "reproduced"):
        pytest.fail(f"{result['verdict']}: {result['reason']}", pytrace=False)
