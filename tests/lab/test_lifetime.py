"""What happens to the VM when pytest dies, and to the test when the VM does."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.lab

SCENARIO = """
kubefault: 1
summary: The node stays up.
lab: {distro: labsnap}
steps:
  - {check: up, always: {shell: uptime}, for: 8s}
"""


def until(what, seconds):
    deadline = time.monotonic() + seconds
    while not (found := what()):
        assert time.monotonic() < deadline, f"gave up waiting for {what.__name__}"
        time.sleep(0.2)
    return found


@pytest.fixture
def mid_test(project):
    """A pytest process that is in the middle of a check, and the process ID of its VM."""
    project.makefile(".yaml", up=SCENARIO)

    def first_step():
        histories = project.path.glob("reports/latest/*/history.jsonl")
        return any("step-began" in history.read_text() for history in histories)

    # A shell's background jobs ignore SIGINT, and their children would inherit that.
    command = ["env", "--default-signal=INT", sys.executable, "-m", "pytest"]
    with subprocess.Popen(command, cwd=project.path) as process:
        until(first_step, 1800)
        [vm] = subprocess.check_output(["pgrep", "-P", str(process.pid), "qemu"]).split()
        yield process, int(vm)
        process.kill()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_vm_outlives_pytest(mid_test, ending):
    process, vm = mid_test
    process.send_signal(ending)
    assert process.wait(120) != 0

    def vm_gone():
        try:
            return not Path(f"/proc/{vm}/cmdline").read_bytes()
        except OSError:
            return True

    until(vm_gone, 10)


def test_a_test_whose_vm_dies_is_retried_once_on_record(mid_test, project):
    process, vm = mid_test
    os.kill(vm, signal.SIGKILL)
    assert process.wait(300) == 0
    results = json.loads((project.path / "reports/latest/summary.json").read_text())["results"]
    assert [(r["attempt"], r["verdict"]) for r in results] == [(1, "inconclusive"), (2, "held")]
