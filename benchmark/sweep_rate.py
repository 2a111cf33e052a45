"""How many trials an hour a sweep makes, beside `explore` on the same lab."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.figures import REPORTS, CannotMeasure, Figure
from kubefault.cli import main
from kubefault.report.stored import StoredTest, load_run

_MOMENTS = 4
# A plan that has begun is finished, and under emulation the first takes longer than this.
_EXPLORE_BUDGET = "60s"
_DEADLINE_SECONDS = 1800
# A failed test is a finding, and 125 a moment that was never reached.
_RAN_TO_ITS_END = (0, 1, 125)


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "swept.yaml")
        # This also builds the lab, so that neither side pays for that.
        _kubefault("sweep", "pod", "--process=runtime", f"--most={_MOMENTS}", f"--out={file}")
        started = time.monotonic()
        command = [sys.executable, "-m", "pytest", str(file), f"--lab-reports={REPORTS}"]
        status = subprocess.run(command, timeout=_DEADLINE_SECONDS, check=False).returncode
        seconds = time.monotonic() - started
    if status not in _RAN_TO_ITS_END:
        raise CannotMeasure(f"the sweep exited with {status}, so its time says nothing")
    swept = trials_an_hour(load_run(REPORTS / "latest"), seconds)

    started = time.monotonic()
    _kubefault("explore", "--seed=1", f"--budget={_EXPLORE_BUDGET}")
    explored = trials_an_hour(load_run(REPORTS / "latest"), time.monotonic() - started)
    if not (swept and explored):
        raise CannotMeasure("one side made no trial in which every fault landed")
    yield Figure("A sweep in an hour", swept, explored, "trials", "by explore", 2, at_least=True)


def trials_an_hour(tests: Sequence[StoredTest], seconds: float) -> float:
    """Only a trial in which every fault landed counts. The others take time all the same."""
    faults = [test.result["faults"] for test in tests if not test.retried]
    return sum(bool(own) and all(f["landed"] for f in own) for own in faults) * 3600 / seconds


def _kubefault(*arguments: str) -> None:
    if status := main([*arguments, f"--reports={REPORTS}"]):
        raise CannotMeasure(f"kubefault {arguments[0]} exited with {status}")
