import json
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest
from waiting import until

from kubefault.host.cache import cache_root

WAITING = """
kubefault: 1
summary: The node stays up.
lab: {distro: [labsnap, kubeadm]}
steps:
  - {check: up, always: {shell: uptime}, for: 8s}
"""


@pytest.fixture
def real_cache():
    return cache_root()


@pytest.fixture
def project(real_cache, pytester, monkeypatch):
    """An empty project. pytester moves HOME, so the cache is found first and then named."""
    monkeypatch.setenv("KUBEFAULT_CACHE", str(real_cache))
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return pytester


@pytest.fixture
def run_project(project):
    """Runs pytest in the project, and returns its exit status and the results in summary.json."""

    def run(*arguments):
        status = project.runpytest_subprocess(*arguments, timeout=1800).ret
        summary = json.loads((project.path / "reports/latest/summary.json").read_text())
        return status, summary["results"]

    return run


@pytest.fixture
def start_project(project):
    """Starts pytest in the project, and returns the process once it has `reached` some point."""

    def start(reached, *arguments):
        # A shell's background jobs ignore SIGINT, and their children would inherit that.
        command = ["env", "--default-signal=INT", sys.executable, "-m", "pytest", *arguments]
        process = subprocess.Popen(command, cwd=project.path, process_group=0)
        processes.enter_context(process)
        processes.callback(process.kill)
        until(lambda: reached() or process.poll() is not None, 1800)
        assert process.poll() is None
        return process

    with ExitStack() as processes:
        yield start


@pytest.fixture
def start_waiting_test(project, start_project):
    """Returns a pytest process that is in the middle of a check."""

    def first_step():
        histories = project.path.glob("reports/latest/*/history.jsonl")
        return any("step-began" in history.read_text() for history in histories)

    project.makefile(".yaml", up=WAITING)
    return partial(start_project, first_step)
