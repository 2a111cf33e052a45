"""Where the time of a warm `pytest -m refresh` goes, and how much memory the harness takes."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.figures import Figure
from benchmark.memory import megabytes
from kubefault.host.bundled import SCENARIOS
from kubefault.judge.history import Began, History
from kubefault.lab.placement import placements
from kubefault.lab.snapshot import LabSnapshot
from kubefault.report.steps import steps_of
from kubefault.report.stored import load_run
from kubefault.scenario.implicit_steps import IdleStep
from kubefault.scenario.loader import load
from kubefault.scenario.steps import FaultStep

_REPORTS = Path("reports/benchmark")
_DEADLINE_SECONDS = 3600


def figures() -> Iterator[Figure]:
    labs = list(_its_labs())
    seconds, memory = _run_it()
    tests = load_run(_REPORTS / "latest")
    histories = [t.history for test in tests for t in (test.trial(), test.control()) if t]
    outside = seconds - sum(ran.ended - ran.began for h in histories for ran in steps_of(h))
    repeated = seconds_of_repeated_set_up(histories)
    yield Figure("Main job: time outside its steps", outside, seconds, "s", "in all", 0.1)
    yield Figure("Main job: set-up steps done again", repeated, seconds, "s", "in all", 0)
    snapshots = _seconds_to_snapshot(labs[0]) * sum(bool(test.control()) for test in tests)
    yield Figure("The same", repeated, snapshots, "s", "to snapshot them instead", 1)
    yield Figure("Main job: the harness's memory", memory, 200, "MB", "allowed", 1)


def seconds_of_repeated_set_up(histories: Sequence[History]) -> float:
    """Of steps before the first fault, which an earlier trial had taken from the same state."""
    reached: set[str] = set()
    repeated = 0.0
    for history in histories:
        [began] = history.of(Began)
        state = json.dumps([began.lab, began.settings])
        for ran in steps_of(history):
            match ran.step:
                case IdleStep() | FaultStep(setup=False) | None:
                    break
            state += json.dumps(ran.step.plain())
            repeated += ran.ended - ran.began if state in reached else 0
            reached.add(state)
    return repeated


def _its_labs() -> Iterator[LabSnapshot]:
    for file in SCENARIOS.rglob("*.yaml"):
        for scenario in load(file).values():
            if "refresh" in scenario.marks:
                for placement in placements(scenario.lab, {}):
                    yield LabSnapshot(placement.spec)


def _seconds_to_snapshot(lab: LabSnapshot) -> float:
    """The least that it would cost a trial to leave its set-up to its control."""
    started = time.monotonic()
    made = lab.provider.snapshot("benchmark", [str(started)], lambda _: None, lab.snapshot)
    seconds = time.monotonic() - started
    shutil.rmtree(made)
    return seconds


def _run_it() -> tuple[float, float]:
    """Its wall time, and the peak memory of pytest without the VMs that it starts."""
    command = [sys.executable, "-m", "pytest", "-m", "refresh", f"--lab-reports={_REPORTS}"]
    started, peak = time.monotonic(), 0.0
    with subprocess.Popen(command) as pytest:
        while pytest.poll() is None:
            peak = max(peak, megabytes(Path(f"/proc/{pytest.pid}/status"), "VmHWM"))
            if time.monotonic() - started > _DEADLINE_SECONDS:
                pytest.kill()
            time.sleep(0.5)
    if pytest.returncode != 0:
        sys.exit(f"the main job exited with {pytest.returncode}, so its time says nothing")
    return time.monotonic() - started, peak
