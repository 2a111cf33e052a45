"""Far more of everything than a scenario of the catalogue has."""

import resource

import pytest

from kubefault.judge.history import Checked, History, JournalLine
from kubefault.lab.pods import pod_manifest

pytestmark = pytest.mark.lab

# In long lines, because journald drops what comes after 10,000 of them.
FLOODS = """
kubefault: 1
summary: Of a flood, the start is read and the end is unknown.
lab: {distro: [labsnap, kubeadm]}
steps:
  - shell: |
      systemd-run --unit flood --service-type=oneshot --remain-after-exit bash -c \\
        'for n in {1..2500}; do printf "line $$n %40000s\\n" .; done; echo last'
      journalctl --sync
    within: 10m
  - {check: third-page, eventually: {journal: "^line 250 ", unit: flood}, since: start, within: 1s}
  - {check: last-line, never: {journal: ^last, unit: flood}, since: start, for: 1s}
"""


def test_100_mb_of_journal_are_read_up_to_a_limit_and_prove_no_absence(project, run_project):
    project.makefile(".yaml", floods=FLOODS)
    _, [result] = run_project()
    assert result["checks"] == {"third-page": "held", "last-line": "unknown"}
    history = History.load(project.path / "reports/latest" / result["folder"] / "history.jsonl")
    assert "more than the 32 MB" in history.of(Checked)[-1].evidence
    lines = [line.text.split() for line in history.of(JournalLine)]
    numbers = [int(words[1]) for words in lines if words[0] == "line"]
    assert numbers == list(range(1, len(numbers) + 1))
    assert 750 < len(numbers) < 1000


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_30_pods_are_counted_and_leave_nothing(lab):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    crowd = {"selector": {"app": "crowd"}}
    for number in range(30):
        manifest = pod_manifest("crowd", "exec sleep 86400")
        manifest["metadata"]["name"] = f"crowd-{number}"
        lab.apply(manifest)
    running = {"object": crowd | {"count": 30}, "field": "status.phase", "is": "Running"}
    lab.wait(running, seconds=600)
    assert lab.check("counted", eventually={"copies": crowd, "is": 30}, seconds=30)
    assert lab.leftovers() == []

    lab.kubectl("delete pods --selector app=crowd --wait=false")
    lab.wait({"all": [{"gone": crowd}, {"copies": crowd, "is": 0}]}, seconds=600)
    assert lab.leftovers() == []
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100 * 1024
