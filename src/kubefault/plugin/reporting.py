"""What a run shows and stores: progress, outcomes, the summary, the exit status."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from kubefault.errors import InvalidInput
from kubefault.host.signals import sigterm_as_ctrl_c
from kubefault.plugin.interruptions import collect_results
from kubefault.plugin.options import reports_folder
from kubefault.plugin.resuming import (
    earlier_results,
    fingerprints_of,
    folder_to_resume,
    not_replaced,
)
from kubefault.plugin.sources import name_of
from kubefault.progress import log
from kubefault.report.run_folder import RunFolder, new_run_id

if TYPE_CHECKING:
    from kubefault.plugin.running import LabTest
    from kubefault.report.running_report import RunningReport
    from kubefault.run.checkpoints import Checkpoints
    from kubefault.run.results import AttemptResult

LAB_TEST: "pytest.StashKey[LabTest]" = pytest.StashKey()
CHECKPOINTS: "pytest.StashKey[Checkpoints]" = pytest.StashKey()
CASE_PARAMETER = "_kubefault_case"
RESULTS = "kubefault_results"

# What `git bisect run` takes for "this commit cannot be tested".
CANNOT_TELL = 125


def junit_properties(result: "AttemptResult") -> list[tuple[str, object]]:
    facts = {name: result.get(name) for name in ("verdict", "outcome", "control")} | {
        **result["lab"]
    }
    return [(name, value) for name, value in facts.items() if value]


def _is_not_progress(record: logging.LogRecord) -> bool:
    return record.name != log.name


class Reporter:
    NAME = "kubefault-reporter"

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker: dict[str, Any] = getattr(config, "workerinput", {})
        self._earlier: list[AttemptResult] = []  # those of a resumed run that still stand
        self._own: list[AttemptResult] = []
        self._results: list[AttemptResult] = []  # both, with repeats judged together
        self._report: RunningReport | None = None
        self._failed_otherwise = False  # something that is no lab test's verdict
        self._until_the_end = ExitStack()
        config.add_cleanup(self._until_the_end.close)
        if handed := self._worker.get("kubefault_run"):
            reports, run_id, self._done = handed
            self.folder = RunFolder(Path(reports), run_id)
            return
        resumed = folder_to_resume(config)
        self.folder = resumed or RunFolder(reports_folder(config), new_run_id())
        config.add_cleanup(self.folder.release)
        if resumed:
            if not resumed.claim():
                raise pytest.UsageError(f"--lab-resume: {resumed.path} is still running")
            self._results = self._earlier = earlier_results(resumed.path)
        self._done = fingerprints_of(self._earlier)

    @contextmanager
    def showing_progress(self) -> Iterator[None]:
        """Entered before pytest captures output: a test of minutes must not look hung."""
        with os.fdopen(os.dup(2), "w", errors="replace") as terminal:
            handler = logging.StreamHandler(terminal)
            prefix = f"  {self._worker.get('workerid', '')}| "
            handler.setFormatter(
                logging.Formatter(f"%(gap)s{prefix}%(message)s", defaults={"gap": ""})
            )
            log.setLevel(logging.INFO)
            with ExitStack() as shown:
                if self._config.get_verbosity() >= 0:
                    log.addHandler(handler)
                    shown.callback(log.removeHandler, handler)
                    # Or pytest would print it all again under a failure, as the captured log.
                    if capture := self._config.pluginmanager.get_plugin("logging-plugin"):
                        capture.report_handler.addFilter(_is_not_progress)
                        shown.callback(capture.report_handler.removeFilter, _is_not_progress)
                yield

    def create_folder(self) -> Path:
        try:
            path = self.folder.create()
        except InvalidInput as error:
            pytest.exit(
                f"{error}; choose another folder with --lab-reports", pytest.ExitCode.USAGE_ERROR
            )
        if not self._worker:
            self.folder.claim()
        return path

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # A worker does not read the summary: one that starts late must collect the same tests.
        run = self.folder.path
        node.workerinput["kubefault_run"] = [str(run.parent.parent), run.name, self._done]

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if done := {item: None for item in items if self._is_done(item)}:
            self._config.hook.pytest_deselected(items=list(done))
            items[:] = [item for item in items if item not in done]

    def _is_done(self, item: pytest.Item) -> bool:
        test = item.stash.get(LAB_TEST, None)
        if test is None or not (before := self._done.get(name_of(item))):
            return False
        return bool(before == test.fingerprint)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, RESULTS):  # xdist's controller learns only now that there are lab tests
            self._until_the_end.enter_context(sigterm_as_ctrl_c())
        if results := getattr(report, RESULTS, None):
            self._add(results)
        else:
            self._failed_otherwise |= report.failed

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._failed_otherwise |= report.failed

    def among_its_repeats(self, result: "AttemptResult") -> "AttemptResult":
        from kubefault.report.pooling import pooled

        return pooled([*self._own, result])[-1]

    def tell_allure(self, result: "AttemptResult") -> None:
        if listener := self._config.pluginmanager.get_plugin("allure_listener"):
            from kubefault.plugin import allure
            from kubefault.report.stored import StoredTest

            test, *earlier = (StoredTest(self.folder.path, r) for r in [result, *self._results])
            allure.describe(listener, test, [CASE_PARAMETER, "host"], earlier)

    def _add(self, results: list["AttemptResult"]) -> None:
        from kubefault.report.pooling import pooled

        self._earlier = not_replaced(self._earlier, results[-1])
        self._own += results
        self._results = pooled([*self._earlier, *self._own])
        if not self._worker:
            self.create_folder()
            self._write_reports()

    def _write_reports(self) -> None:
        from kubefault.report.running_report import RunningReport

        self._report = self._report or RunningReport(self.folder)
        self._report.update(self._results)
        if folder := self._config.getoption("allure_report_dir", None):
            from kubefault.plugin import allure

            allure.write_run_files(self._config.invocation_params.dir / folder, self._results)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> pytest.TestShortLogReport | None:
        results = getattr(report, RESULTS, None)
        outcome = results[-1]["outcome"] if results else None
        if outcome == "reproduced" and report.passed:
            return pytest.TestShortLogReport("passed", "R", ("REPRODUCED", {"yellow": True}))
        if outcome == "error" and report.failed:
            return pytest.TestShortLogReport("error", "E", "ERROR")
        return None

    @pytest.hookimpl(trylast=True)  # after xdist has waited for its workers
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._worker:
            return
        for results in collect_results(self.folder.path):
            self._add(results)
        if self._earlier and not self._own and not self._config.option.collectonly:
            self._write_reports()  # a kill may have come between the summary and the page
        session.exitstatus = self._exit_status(session.exitstatus)

    def _exit_status(self, status: int) -> int:
        codes = pytest.ExitCode
        if self._earlier and not self._config.option.collectonly:
            status = codes.OK if status == codes.NO_TESTS_COLLECTED else status
            if status == codes.OK and any(r["item"]["failed"] for r in self._earlier):
                status = codes.TESTS_FAILED
        outcomes = {result["outcome"] for result in self._results if result["item"]["failed"]}
        is_unsure = outcomes == {"error"} and not self._failed_otherwise
        if self._all_skipped if status == codes.OK else status == codes.TESTS_FAILED and is_unsure:
            return CANNOT_TELL
        return status

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._results:
            return
        from kubefault.plugin.summary import write_results

        terminalreporter.section("kubefault")
        write_results(terminalreporter, self.folder.path, self._results)
        if self._all_skipped:
            terminalreporter.line("Every lab test was skipped, so nothing was tested.", red=True)
        if kept := len({result["item"]["name"] for result in self._earlier}):
            terminalreporter.line(f"resumed: the results of {kept} of these tests are from before")
        terminalreporter.line(f"run folder: {self.folder.path}")
        terminalreporter.line(f"report: {self.folder.path / 'index.html'}")

    @property
    def _all_skipped(self) -> bool:
        return {result["outcome"] for result in self._results} == {"skipped"}
