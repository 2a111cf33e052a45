"""What happens to a test when its VM is lost, and to the results when pytest is."""

import html
import json
import os
import signal
import subprocess

import pytest
from waiting import until

pytestmark = pytest.mark.lab

PANICS = """
kubefault: 1
summary: The node stays up.
lab: {distro: [labsnap, kubeadm]}
steps:
  - {shell: echo c >/proc/sysrq-trigger, within: 1s}
  - {check: up, always: {shell: uptime}, for: 1s}
"""


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(signal.SIGKILL, "QEMU exited with status -9"), (signal.SIGSTOP, "stopped answering")],
    ids=["dies", "hangs"],
)
def test_a_test_whose_vm_is_lost_is_retried_once_on_record(
    start_waiting_test, project, ending, cause
):
    process = start_waiting_test()
    [vm] = subprocess.check_output(["pgrep", "-P", str(process.pid), "qemu"]).split()
    os.kill(int(vm), ending)
    assert process.wait(300) == 0
    results = json.loads((project.path / "reports/latest/summary.json").read_text())["results"]
    assert [(r["attempt"], r["verdict"]) for r in results] == [(1, "inconclusive"), (2, "held")]
    assert cause in results[0]["reason"]


def test_a_guest_that_panics_is_inconclusive_with_its_console_on_each_fresh_node(
    project, run_project
):
    project.makefile(".yaml", panics=PANICS)
    status, results = run_project()
    assert (status, [r["verdict"] for r in results]) == (125, ["inconclusive", "inconclusive"])
    for result in results:
        assert "Kernel panic" in result["reason"]
        assert "\x1b" not in result["reason"]


def test_a_killed_run_has_a_report_of_what_finished(start_waiting_test, project):
    process, run = start_waiting_test("--lab-repeat=2"), project.path / "reports/latest"
    until(lambda: len(list(run.glob("*/history.jsonl"))) == 2, 300)
    process.kill()
    [finished] = json.loads((run / "summary.json").read_text())["results"]
    assert finished["verdict"] == "held"
    assert finished["reason"] in html.unescape((run / "index.html").read_text())
