"""`--lab-resume`: the run that is gone on with, and which of its results still stand."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from kubefault.errors import InvalidInput
from kubefault.plugin.interruptions import collect_results
from kubefault.plugin.options import reports_folder
from kubefault.report.run_folder import RunFolder

if TYPE_CHECKING:
    from kubefault.run.results import AttemptResult


def folder_to_resume(config: pytest.Config) -> RunFolder | None:
    if (name := config.getoption("lab_resume")) is None:
        return None
    reports = reports_folder(config)
    if not name:
        places, advice = [reports / "latest"], "leave out --lab-resume to begin one"
    else:
        places = [config.invocation_params.dir / Path(name).expanduser(), reports / "runs" / name]
        advice = "name a run as --lab-resume=RUN, and put test files before the flag"
    for run in map(Path.resolve, places):
        if run.is_dir() and run.parent.name == "runs":
            return RunFolder(run.parent.parent, run.name)
    raise pytest.UsageError(f"--lab-resume: {places[0]} is not a run's folder; {advice}")


def earlier_results(run: Path) -> list["AttemptResult"]:
    """A run that was killed during its first test has none."""
    from kubefault.report.stored import load_run

    try:
        tests = load_run(run) if (run / "summary.json").exists() else []
    except InvalidInput as error:
        raise pytest.UsageError(f"--lab-resume: {error}") from None
    results = [test.result for test in tests]
    if any("item" not in result for result in results):
        raise pytest.UsageError(f"--lab-resume: {run} does not record what its tests were")
    for interrupted in collect_results(run):
        results = [*not_replaced(results, interrupted[-1]), *interrupted]
    return results


def has_verdict(result: "AttemptResult") -> bool:
    """An inconclusive one counts, such as a trap that never sprang, unless the test did not end."""
    if result.get("interrupted") or "kept" in result or result["outcome"] == "skipped":
        return False
    return result["outcome"] != "error" or not (result.get("lab_error") or not result["folder"])


def fingerprints_of(results: Sequence["AttemptResult"]) -> dict[str, str]:
    """Of the tests that need not run again, by name."""
    last = {result["item"]["name"]: result for result in results}
    return {name: r["item"]["fingerprint"] for name, r in last.items() if has_verdict(r)}


def not_replaced(earlier: Sequence["AttemptResult"], new: "AttemptResult") -> list["AttemptResult"]:
    """Repeats are judged together, so those of a test that has changed go too."""

    def is_replaced(old: "AttemptResult") -> bool:
        if old["item"]["name"] == new["item"]["name"]:
            return True
        before, now = old["item"]["fingerprint"], new["item"]["fingerprint"]
        is_repeat = (old["id"], old["source"]) == (new["id"], new["source"])
        return is_repeat and bool(before and now) and before != now

    return [result for result in earlier if not is_replaced(result)]
