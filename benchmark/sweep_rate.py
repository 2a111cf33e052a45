"""How many trials an hour a sweep makes, beside `explore` on the same lab."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.figures import Figure
from kubefault.cli import main
from kubefault.report.stored import StoredTest, load_run

_REPORTS = Path("reports/benchmark")
_MOMENTS = 20
_DEADLINE_SECONDS = 3 * 3600
# A failed test is a finding, and 125 a moment that was never reached.
_RAN_TO_ITS_END = (0, 1, 125)


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "swept.yaml")
        # This also builds the lab, so that neither side pays for that.
        _kubefault("sweep", "pod", "--process=runtime", f"--most={_MOMENTS}", f"--out={file}")
        started = time.monotonic()
        command = [sys.executable, "-m", "pytest", str(file), f"--lab-reports={_REPORTS}"]
        status = subprocess.run(command, timeout=_DEADLINE_SECONDS, check=False).returncode
        seconds = time.monotonic() - started
    if status not in _RAN_TO_ITS_END:
        sys.exit(f"the sweep exited with {status}, so its time says nothing")
    swept = trials_an_hour(load_run(_REPORTS / "latest"), seconds)

    started = time.monotonic()
    _kubefault("explore", "--seed=1", f"--budget={seconds:.0f}s")
    explored = trials_an_hour(load_run(_REPORTS / "latest"), time.monotonic() - started)
    if not (swept and explored):
        sys.exit("one side made no trial in which a fault landed, so there is nothing to compare")
    yield Figure("Trials an hour: explore", explored, swept, "trials", "in a sweep", 1 / 2)


def trials_an_hour(tests: Sequence[StoredTest], seconds: float) -> float:
    """Only a trial in which every fault landed counts. The others take time all the same."""
    faults = [test.result["faults"] for test in tests if not test.retried]
    return sum(bool(own) and all(f["landed"] for f in own) for own in faults) * 3600 / seconds


def _kubefault(*arguments: str) -> None:
    if status := main([*arguments, f"--reports={_REPORTS}"]):
        sys.exit(f"kubefault {arguments[0]} exited with {status}")
