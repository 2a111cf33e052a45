"""What a run shows and stores: progress, outcomes, the summary, the exit status."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest

from kubefault.errors import InvalidInput
from kubefault.plugin.options import reports_folder
from kubefault.progress import log
from kubefault.report.run_folder import RunFolder, new_run_id

if TYPE_CHECKING:
    from kubefault.plugin.running import LabTest
    from kubefault.report.running_report import RunningReport

LAB_TEST: "pytest.StashKey[LabTest]" = pytest.StashKey()
CASE_PARAMETER = "_kubefault_case"
RESULTS = "kubefault_results"

_COLOURS = {"passed": "green", "reproduced": "yellow", "skipped": "yellow"}


def junit_properties(result: dict[str, Any]) -> list[tuple[str, object]]:
    facts = {name: result[name] for name in ("verdict", "outcome", "control")} | result["lab"]
    return [(name, value) for name, value in facts.items() if value]


class Reporter:
    NAME = "kubefault-reporter"

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker: dict[str, str] = getattr(config, "workerinput", {})
        self._run_id = self._worker.get("kubefault_run") or new_run_id()
        self.folder = RunFolder(reports_folder(config), self._run_id)
        self._results: list[dict[str, Any]] = []
        self._report: RunningReport | None = None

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
            if self._config.get_verbosity() >= 0:
                log.addHandler(handler)
            try:
                yield
            finally:
                log.removeHandler(handler)

    def create_folder(self) -> None:
        try:
            self.folder.create()
        except InvalidInput as error:
            pytest.exit(
                f"{error}; choose another folder with --lab-reports", pytest.ExitCode.USAGE_ERROR
            )

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["kubefault_run"] = self._run_id

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (results := getattr(report, RESULTS, None)) and not self._worker:
            self._results += results
            self.create_folder()
            self._write_reports()

    def tell_allure(self, result: dict[str, Any]) -> None:
        if listener := self._config.pluginmanager.get_plugin("allure_listener"):
            from kubefault.plugin import allure
            from kubefault.report.stored import StoredTest

            allure.describe(
                listener, StoredTest(self.folder.path, result), [CASE_PARAMETER, "host"]
            )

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

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._all_skipped and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._results:
            return
        from kubefault.report.changes import tallies
        from kubefault.report.stored import tests_of

        terminalreporter.section("kubefault")
        for result in self._results:
            outcome = result["outcome"]
            terminalreporter.write(f"{outcome.upper():<11}", **{_COLOURS.get(outcome, "red"): True})
            terminalreporter.line(result["id"] + " (second attempt)" * (result["attempt"] > 1))
            if outcome != "skipped":
                control = f"control {result['control'] or 'not run'}"
                terminalreporter.line(
                    f"{'':11}{result['verdict']}, {control}, {result['seconds']:.0f} s"
                )
            terminalreporter.line(f"{'':11}{result['reason'].partition(chr(10))[0][:240]}")
            for line in result.get("kept", "").splitlines():
                terminalreporter.line(f"{'':11}{line}")
        for tally in tallies(tests_of(self.folder.path, self._results)).values():
            if len(tally.tests) > 1:
                terminalreporter.line(f"{tally.name}: {tally.rate}")
        if self._all_skipped:
            terminalreporter.line("Every lab test was skipped, so nothing was tested.", red=True)
        terminalreporter.line(f"run folder: {self.folder.path}")
        terminalreporter.line(f"report: {self.folder.path / 'index.html'}")

    @property
    def _all_skipped(self) -> bool:
        return {result["outcome"] for result in self._results} == {"skipped"}
