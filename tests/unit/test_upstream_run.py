"""A real run with traffic, a hung pull and a CSI volume: judged again, and exported."""

import re
import subprocess
import textwrap

import pytest
from stored_runs import unpacked

from kubefault.cli import main
from kubefault.judge.history import Checked
from kubefault.judge.verdict import judge
from kubefault.report.page import section_of
from kubefault.report.steps import steps_of
from kubefault.report.stored import load_run
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import CheckStep

SAYS = {
    "restart-drops-readiness": [
        "# After you restart kubelet, 31 of 189 requests of clients failed",
        "4. **Restart kubelet**:\n\n   ```sh\n   systemctl restart kubelet\n",
        "pod/web has Ready=False",
    ],
    "hung-pull-blocks-deletion": [
        "**Stall each image pull after 1048576 bytes**. `reproduce.sh` does this, as its step 1.",
        "kubectl delete pod web --wait=false",
    ],
    "claim-twice-in-a-pod": ["kind: PersistentVolumeClaim", "unmounted volumes=[data]", "CSI"],
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = unpacked("upstream-run", tmp_path_factory.mktemp("upstream")) / "run"
    return {test.result["scenario"]: test for test in load_run(folder)}


@pytest.mark.parametrize("name", SAYS)
def test_its_checks_and_its_verdict_come_out_as_they_did(run, name):
    trial, control = run[name].trial().history, run[name].control().history
    for history, wanted in [(trial, "violated"), (control, "held")]:
        steps = {r.step.check: r.step for r in steps_of(history) if isinstance(r.step, CheckStep)}
        checks = history.of(Checked)
        again = [finding_of(steps[c.name], history, c.window).verdict for c in checks]
        assert again == [check.verdict for check in checks]
        assert wanted in again
    judgement = judge(trial, control)
    assert (judgement.outcome, judgement.control) == ("reproduced", "held")


@pytest.mark.parametrize("name", SAYS)
def test_its_export_is_sound_shell_and_reads_as_a_report(run, name, tmp_path):
    out = tmp_path / "bug"
    assert main(["export", str(run[name].folder), "--out", str(out)]) == 0
    issue = (out / "issue.md").read_text()
    assert [said for said in SAYS[name] if said not in issue] == []
    assert "which was not run: the bug was seen with kubeadm on debian-13, under qemu" in issue
    assert not re.search(r"(?m)^\W*(fault|check|traffic):", issue)
    blocks = re.findall(r"(?ms)^ +```sh\n(.*?)^ +```$", issue)
    assert len(blocks) >= 3
    for script in [(out / "reproduce.sh").read_text(), *map(textwrap.dedent, blocks)]:
        checked = subprocess.run(["bash", "-n"], input=script, text=True, capture_output=True)
        assert (checked.returncode, checked.stderr) == (0, "")


def test_the_page_says_whose_csi_driver_it_was(run):
    assert re.search(r'class="caveat">[^<]*CSI', section_of(run["claim-twice-in-a-pod"]))
