"""Measures how often the harness errs, on runs whose right answer is known."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kubefault.host.bundled import SCENARIOS
from kubefault.host.resources import cores
from kubefault.report.stored import load_run
from kubefault.run.results import AttemptResult

FAULT_FREE = Path(__file__).with_name("fault-free.yaml")
FAILURES = {
    "refresh/refresh-duplicates-pods": "revision",
    "cgroup/cpuset-kills-pod": "qos-class",
    "apparmor/kill-loop": "kubelet",
    "apparmor/profile-missing-pod-message": "",
    "killmode/kubelet-restart-fuse": "control-group",
}
ALLOWED = {"false violation": 0, "false pass": 0, "inconclusive": 1}

_RUN_SECONDS = 3600


@dataclass(frozen=True)
class Run:
    name: str
    arguments: list[str]
    is_loaded: bool = False


def plan() -> Iterator[Run]:
    """In five rounds, so that a part of it is a fair sample of the whole."""
    for turn in range(1, 6):
        for number, distro in enumerate(["kubeadm", "labsnap"] * 2, 1):
            yield Run(f"{turn}-fault-free-{number}", [str(FAULT_FREE), f"--lab-distro={distro}"])
        for scenario, variant in FAILURES.items():
            file = SCENARIOS / f"{scenario}.yaml"
            chosen = ["-k", f"[{variant}"] if variant else []
            yield Run(f"{turn}-{file.stem}", [str(file), *chosen], is_loaded=turn == 2)


def mark(result: AttemptResult) -> str:
    if result["outcome"] == "error":
        return "inconclusive"
    if result["outcome"] == "failed":
        return "false violation" if result["verdict"] == "violated" else "false pass"
    return "right"


def marks_in(folder: Path) -> list[str]:
    """One for each attempt, so that a retry hides nothing. None for a run that was cut short."""
    if not (folder / "finished").exists():
        return []
    return [mark(test.result) for test in load_run(folder / "latest")]


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    # Each ends by itself once this process is gone.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: pass"
    with ExitStack() as spinners:
        for _ in range(count):
            spinner = spinners.enter_context(subprocess.Popen([sys.executable, "-c", spin]))
            spinners.callback(spinner.kill)
        yield


def perform(run: Run, folder: Path) -> None:
    command = [sys.executable, "-m", "pytest", f"--lab-reports={folder}", *run.arguments]
    with busy_cores(cores() if run.is_loaded else 0):
        status = subprocess.run(command, timeout=_RUN_SECONDS, check=False).returncode
    if status not in (0, 1):
        sys.exit(f"{run.name}: pytest exited with {status}")
    (folder / "finished").touch()


def main() -> int:
    parser = ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=240, help="no run starts after this")
    parser.add_argument("--folder", type=Path, default="reports/soak", help="resumed if it exists")
    options = parser.parse_args()
    deadline = time.monotonic() + 60 * options.minutes

    tally: Counter[str] = Counter()
    for run in plan():
        folder = options.folder / run.name
        if not marks_in(folder) and time.monotonic() < deadline:
            perform(run, folder)
        marks = marks_in(folder) or ["not run"]
        print(f"soak: {run.name}: {', '.join(marks)}", flush=True)
        tally.update(marks)
    print("soak:", ", ".join(f"{tally[kind]} {kind}" for kind in ("right", *ALLOWED, "not run")))
    return int(any(tally[kind] > most for kind, most in {**ALLOWED, "not run": 0}.items()))


if __name__ == "__main__":
    sys.exit(main())
