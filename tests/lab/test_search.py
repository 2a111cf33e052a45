"""`shrink` and `explore` on a real node."""

import pytest

from kubefault.cli import main
from kubefault.scenario.loader import load

pytestmark = pytest.mark.lab

PADDED = """
kubefault: 1
summary: The runtime answers.
lab: {distro: labsnap}
steps:
  - {fault: set-sysctl, key: vm.swappiness, value: 1}
  - {fault: freeze-process, process: runtime}
  - {check: answers, always: {shell: timeout 3 ctr version || exit 1}, since: step, for: 1s}
"""


def test_a_shrunk_scenario_runs_and_exports(project, run_project):
    project.makefile(".txt", padded=PADDED)
    assert main(["shrink", "padded.txt", "--out", "small.yaml"]) == 0
    fault, _ = load(project.path / "small.yaml")[None].steps
    assert fault.fault.name == "freeze-process"
    status, [result] = run_project("small.yaml")
    assert (status, result["outcome"]) == (0, "reproduced")
    assert main(["export", "--out", "bug"]) == 0


def test_harmless_faults_raise_no_alarm(project, capsys):
    harmless = ["--faults=restart-service", "--budget=1s", "--seed=1"]
    assert main(["explore", *harmless]) == 0
    assert "plans: 1, 1 held\nfindings: 0; false alarms: 0" in capsys.readouterr().out
