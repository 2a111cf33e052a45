"""The results, as the terminal shows them at the end of a run."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from kubefault.report.changes import tallies
from kubefault.report.difference import differences_of, line_of
from kubefault.report.pooling import total_counts
from kubefault.report.stored import StoredTest, tests_of, told_apart
from kubefault.report.sweeps import Sweep, SweepFinder
from kubefault.run.results import AttemptResult

_COLOURS = {"passed": "green", "reproduced": "yellow", "skipped": "yellow"}
_LINE_CHARACTERS = 240


def write_results(
    terminal: pytest.TerminalReporter, run: Path, results: Sequence[AttemptResult]
) -> None:
    tests = told_apart(tests_of(run, results))
    sweeps = list(SweepFinder().among(tests))
    swept = {moment.test.key for sweep in sweeps for moment in sweep.moments}
    explained = set(swept)  # so that only one of a test's repeats is
    for test in tests:
        if test.key not in swept or "kept" in test.result:
            _write_test(terminal, test)
        if test.result["verdict"] == "violated" and test.key not in explained:
            explained.add(test.key)
            _write_differences(terminal, test, tests)
    for key, tally in tallies(tests).items():
        if len(tally.tests) > 1 and (key not in swept or tally.verdicts["violated"]):
            terminal.line(f"{tally.name}: {tally.rate}")
    for sweep in sweeps:
        _write_sweep(terminal, sweep, tests)


def _write_test(terminal: pytest.TerminalReporter, test: StoredTest) -> None:
    outcome, address = test.result["outcome"], test.result["item"]["address"]
    terminal.write(f"{outcome.upper():<11}", **{_COLOURS.get(outcome, "red"): True})
    terminal.line(shlex.quote(address) + " (second attempt)" * (test.result["attempt"] > 1))
    for line in _details(test.result):
        terminal.line(f"{'':11}{line}")


def _write_sweep(
    terminal: pytest.TerminalReporter, sweep: Sweep, tests: Sequence[StoredTest]
) -> None:
    counts = ", ".join(f"{count} {state}" for state, count in sweep.counts)
    terminal.line(f"{'SWEEP':<11}{sweep.name}: {counts}")
    for number, (kind, alike) in enumerate(sweep.failures.items(), 1):
        first = alike[0].test.result
        terminal.write(f"{f'KIND {number}':<11}", **{_COLOURS.get(first["outcome"], "red"): True})
        others = f" and {len(alike) - 1} more" * (len(alike) > 1)
        terminal.line(f"{kind}; at {shlex.quote(first['item']['address'])}{others}")
        _write_differences(terminal, alike[0].test, tests)


def _write_differences(
    terminal: pytest.TerminalReporter, test: StoredTest, tests: Sequence[StoredTest]
) -> None:
    differences = differences_of(test, tests)
    if total := len(differences.ranked):
        terminal.line(f"{'':11}{differences.heading} ({len(differences.top)} of {total}):")
        for each in differences.top:
            terminal.line(f"{'':11}{line_of(each, _LINE_CHARACTERS)}")


def _details(result: AttemptResult) -> Iterator[str]:
    if result["outcome"] != "skipped":
        lacking = "no control" if result["verdict"] == "violated" else "control not run"
        control = f"control {result['control']}" if result["control"] else lacking
        yield f"{result['verdict']}, {control}, {result['seconds']:.0f} s"
    yield result["reason"].partition("\n")[0][:240]
    for name, counts in total_counts([result]).items():
        if counts.trials > 1:
            yield f"{name}: {counts}"
    yield from result.get("kept", "").splitlines()
