"""An exported script, on fresh nodes that have none of the scenario's settings."""

import os
from pathlib import Path

import pytest

from kubefault.cli import main
from kubefault.host.bundled import SCENARIOS
from kubefault.judge.history import Began
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.report.stored import find_runs, load_run

pytestmark = pytest.mark.lab

# The longest first, for parallel workers.
FAILURES = [
    ("rolling-refresh", "revision"),
    ("refresh-duplicates-pods", "revision"),
    ("kubelet-restart-fuse", "control-group"),
    ("profile-missing-pod-message", None),
    ("kill-loop", "kubelet"),
    ("cpuset-kills-pod", "qos-class"),
    ("restart-drops-readiness", None),
]


@pytest.fixture
def earlier_runs():
    """KUBEFAULT_TEST_RUNS is the absolute path of stored runs that spare running a scenario."""
    place = os.environ.get("KUBEFAULT_TEST_RUNS")
    return [test for run in (find_runs([Path(place)]) if place else []) for test in load_run(run)]


def admit(node, others):
    """What the exported Vagrantfile does for node1."""
    node.must("mkdir -p /root/.ssh; ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519")
    key = {"KEY": node.read("/root/.ssh/id_ed25519.pub")}
    for other in others:
        other.must('printf "\\n%s" "$KEY" >>/root/.ssh/authorized_keys', env=key)


@pytest.mark.parametrize(("scenario", "variant"), FAILURES)
def test_the_control_gives_0_and_the_fault_gives_1(
    project, run_project, earlier_runs, scenario, variant
):
    def violations(tests):
        wanted = {"scenario": scenario, "variant": variant, "verdict": "violated"}
        found = [test for test in tests if wanted.items() <= test.result.items()]
        return [test for test in found if test.trial().history.of(Began)[0].settings is not None]

    if not violations(earlier_runs):
        [file] = SCENARIOS.glob(f"*/{scenario}.yaml")
        run_project(file, "--rootdir=.", "--lab-reports=reports", "-k", f"[{variant or ''}")
        earlier_runs = load_run(project.path / "reports/latest")
    test = violations(earlier_runs)[-1]
    assert main(["export", str(test.folder), "--out", "bug"]) == 0

    [began] = test.trial().history.of(Began)
    spec = LabSpec(distro=began.lab["distro"], nodes=began.settings.get("nodes", 1))
    with LabSnapshot(spec).restore() as cluster:
        node, *others = cluster.nodes.values()
        for each in (node, *others):
            each.must("rm -r /usr/local/lib/kubefault /var/lib/kubefault || true")
        if others:
            admit(node, others)
        node.write("/root/reproduce.sh", (project.path / "bug/reproduce.sh").read_text())
        for options, status in [("--control", 0), ("", 1)]:
            # Past the node, whose environment would tell the script where things are.
            ran = node.channel().run(f"bash /root/reproduce.sh --yes {options} 2>&1", 1800)
            print(ran.stdout)
            assert ran.exit == status
