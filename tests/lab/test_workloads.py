"""The searches' workloads, moments and shared steps, on a real node."""

import pytest

from kubefault.judge.history import History, ShellSeen
from kubefault.search.plans import Move, Plan, Repertoire
from kubefault.search.sweep import bundled_workloads

pytestmark = pytest.mark.lab

SLOW_START = """
kubefault: 1
summary: Tests that begin alike go on from one node.
variants: {first: {}, second: {}, third: {}}
steps:
  - shell: sleep 30; date +%s >/run/set-up
  - fault: kill-process
    process: runtime
    when: {enters: v1._RuntimeService_RunPodSandbox_Handler}
  - pod: {name: web, wait: false}
  - wait: {struck: kill-process}
  - {check: set-up, eventually: {shell: cat /run/set-up}, within: 10s}
"""


@pytest.mark.parametrize("name", bundled_workloads())
def test_a_workload_holds_with_no_fault(project, run_project, name):
    project.makefile(".yaml", workload=bundled_workloads()[name].draft.text)
    status, [result] = run_project()
    assert (status, result["verdict"]) == (0, "held")


def test_a_slow_start_is_shared_and_its_snapshot_then_deleted(project, run_project, real_cache):
    project.makefile(".yaml", shared=SLOW_START)
    status, results = run_project("--lab-fresh")
    assert status == 0
    files = [project.path / "reports/latest" / r["folder"] / "history.jsonl" for r in results]
    first, second, third = (History.load(file).of(ShellSeen)[-1].output for file in files)
    assert first < second == third  # the first one times the steps
    assert list(real_cache.glob("steps-*")) == []


def test_each_of_explores_moments_is_reached(project, run_project):
    repertoire = Repertoire.for_distro("kubeadm")
    restart = repertoire.moves.index(Move(fault={"fault": "restart-service", "unit": "kubelet"}))
    first_workload, *_ = repertoire.workloads
    plan = Plan((first_workload,), tuple((restart, moment) for moment in repertoire.moments))
    project.makefile(".yaml", explored=repertoire.draft(plan, {"distro": "kubeadm"}).text)
    _, [result] = run_project("--lab-confirm=0")
    assert [fault["landed"] for fault in result["faults"]] == [True] * len(repertoire.moments)
