"""The second run of a test whose check has been edited, beside its first run."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.figures import REPORTS, CannotMeasure, Figure, seconds_each
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec

_DEADLINE_SECONDS = 600
_SCENARIO = """\
kubefault: 1
summary: A small application outlives a restart of the runtime.
steps:
  - shell: echo {unique}
  - pod: {{name: db}}
  - pod: {{name: web, replicas: 3}}
  - pod: {{name: client}}
  - fault: restart-service
    unit: runtime
  - check: undisturbed
    always: {{same_containers: {pod}}}
    for: 5s
"""


def figures() -> Iterator[Figure]:
    LabSnapshot(LabSpec())  # so that the first run does not pay for building it
    unique = secrets.token_hex(4)  # so that it gains nothing from an earlier benchmark
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "edited.yaml")
        first, second = (_seconds_of(file, scenario(unique, pod)) for pod in ("db", "client"))
    yield Figure("An edited test's second run", second, first, "s", "for its first", 0.5)


def scenario(unique: str, pod: str) -> str:
    return _SCENARIO.format(unique=unique, pod=pod)


def _seconds_of(file: Path, text: str) -> float:
    def run() -> None:
        command = [sys.executable, "-m", "pytest", str(file), f"--lab-reports={REPORTS}"]
        at_a_desk = os.environ | {"CI": ""}
        ran = subprocess.run(command, env=at_a_desk, timeout=_DEADLINE_SECONDS, check=False)
        if ran.returncode:
            raise CannotMeasure(f"pytest exited with {ran.returncode}, so its time says nothing")

    file.write_text(text)
    return seconds_each(run)
