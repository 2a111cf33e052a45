"""`kubefault doctor --deep`: its own scenarios, the real runner and judge, and a fake lab."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from fake_pod_lab import PodLab

from kubefault.checkup import examination
from kubefault.checkup.attachment import write_attachment
from kubefault.cli import main
from kubefault.errors import InvalidInput, LabError
from kubefault.host import programs
from kubefault.lab import needs
from kubefault.lab.spec import LabSpec
from kubefault.report.stored import load_run
from kubefault.scenario.steps import Action, CheckStep

STAGES = [
    *("host", "boot", "snapshot", "restore", "pod", "census", "tear down"),
    *("must hold", "must be violated"),
]
SCENARIOS = STAGES[-2:]
ROW = re.compile(r"^([a-z ]+?)  +(passed|FAILED|interrupted|not run) +\d* +(.*)$", re.MULTILINE)


@pytest.fixture
def lab(project, tmp_path, monkeypatch):
    lab = PodLab(tmp_path / "entry", nodes=2)
    monkeypatch.setattr("kubefault.run.runner.LabSnapshot", lab.build)
    monkeypatch.setattr(programs, "search_path", lambda: str(tmp_path))
    # Every wait is cut short.
    monkeypatch.setattr("kubefault.run.windows._POLL_SECONDS", 0.005)
    monkeypatch.setattr("kubefault.judge.leftovers.SETTLE_SECONDS", -1)
    monkeypatch.setattr(CheckStep, "seconds", property(lambda step: 0.1 if step.for_ else 1))
    monkeypatch.setattr(Action, "allowing_for", lambda step, _: step)
    return lab


@pytest.fixture
def examine(lab, capsys):
    def run(*flaws):
        lab.flaws = set(flaws)
        status = main(["doctor", "--deep", "--nodes=2"])
        said = capsys.readouterr()
        assert all(cluster.is_closed for cluster in lab.clusters)
        assert all(snapshot.is_discarded for snapshot in lab.later_snapshots)
        rows = ROW.findall(said.out)
        assert [stage for stage, *_ in rows] == STAGES
        file = Path(re.search(r"attach (\S+);", said.out)[1])
        return SimpleNamespace(
            status=status,
            not_passed={stage: result for stage, result, _ in rows if result != "passed"},
            words={stage: words for stage, _, words in rows},
            progress=said.err,
            file=file,
            report=file.read_text(),
        )

    return run


def test_a_sound_lab_passes_with_one_control_and_no_further_pair(examine, lab):
    seen = examine()
    assert (seen.status, seen.not_passed) == (0, {})
    assert seen.words["boot"] == "installed kubeadm on 2 nodes"
    assert "[5/9] pod ..." in seen.progress
    assert [pod.node for pod in lab.clusters[1].pods.values()] == ["node1", "node2"]
    results = [test.result for test in load_run(seen.file.parent)]
    assert [(r["verdict"], r["control"]) for r in results] == [("held", None), ("violated", "held")]
    assert len(lab.clusters) == 5
    assert [stage for stage, *_ in ROW.findall(seen.report)] == STAGES
    assert "runtime: 1.7.24" in seen.report
    assert "The end of" not in seen.report


def test_a_lab_from_the_cache_is_not_said_to_have_booted(examine):
    assert examine("cached").words["boot"].startswith("not booted now")


@pytest.mark.parametrize(
    ("flaw", "failed", "stopped", "cause"),
    [
        ("no boot", "boot", STAGES[2:], "did not boot"),
        ("cannot save", "snapshot", STAGES[3:], "refused to migrate"),
        ("boots afresh", "restore", ["pod", "census", *SCENARIOS], "not as it was saved"),
        ("node2 refuses pods", "pod", ["census", *SCENARIOS], "pods are forbidden"),
        ("node2 only says so", "pod", ["census", *SCENARIOS], "0 copies of pod/on-node2"),
        ("no census", "census", ["must hold"], "the runtime does not answer"),
        ("node2 is dirty", "census", ["must hold"], "node2: directory /pods/stray"),
        ("cannot discard", "tear down", [], "the snapshot is locked"),
        ("restarts replace pods", "must hold", [], "violated: same-containers"),
        ("restarts forget pods", "must hold", [], "violated: no-leftovers"),
        ("kills go unseen", "must be violated", [], "held: no longer reproduces"),
    ],
)
def test_a_flaw_fails_its_stage_and_stops_those_that_need_it(examine, flaw, failed, stopped, cause):
    seen = examine(flaw)
    assert seen.status == 1
    assert seen.not_passed == {failed: "FAILED"} | dict.fromkeys(stopped, "not run")
    assert all(seen.words[stage] == f"because {failed} failed" for stage in stopped)
    assert cause in seen.report.partition(f"== {failed}: FAILED ==")[2]


@pytest.mark.parametrize("flaw", ["faults miss", "pods die anyway"])
def test_an_unproven_fault_or_a_failed_control_passes_neither_scenario(examine, flaw):
    seen = examine(flaw)
    assert seen.not_passed == dict.fromkeys(SCENARIOS, "FAILED")
    assert all(seen.words[stage].startswith("inconclusive") for stage in SCENARIOS)


def test_a_host_that_lacks_something_boots_nothing(examine, lab, monkeypatch):
    def lacking():
        raise LabError("QEMU is not installed")

    monkeypatch.setattr(needs, "needs_of", lambda spec: {"qemu": lacking})
    seen = examine()
    assert seen.not_passed == {"host": "FAILED"} | dict.fromkeys(STAGES[1:], "not run")
    assert (seen.words["host"], lab.clusters) == ("QEMU is not installed", [])


def test_a_second_attempt_is_owned_up_to(examine, lab):
    lab.doomed = [3]
    seen = examine()
    assert seen.status == 0
    assert seen.words["must hold"].endswith("at the second attempt")


def test_an_interrupt_leaves_a_report_and_no_lab(examine):
    seen = examine("interrupted")
    assert seen.status == 130
    assert seen.not_passed == {"pod": "interrupted"} | dict.fromkeys(STAGES[5:], "not run")


def test_an_unforeseen_error_is_reported_with_its_traceback(examine, monkeypatch):
    monkeypatch.setattr(examination, "obstacles", lambda needs: 1 / 0)
    seen = examine()
    assert seen.status == 1
    assert "ZeroDivisionError" in seen.words["host"]
    assert "Traceback" in seen.report


def test_the_report_has_the_versions_and_the_end_of_each_log(examine, lab, tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "_tethered", list)
    (vagrant := tmp_path / "vagrant").write_text("#!/bin/sh\necho Vagrant 2.4.9\n")
    vagrant.chmod(0o755)
    lab.log = "\n".join(f"line {number}." for number in range(200))
    report = examine("restarts replace pods").report
    assert "vagrant: Vagrant 2.4.9\nvirsh: not installed\n" in report
    assert "/control/node2/journal.log ==\nline 140.\n" in report
    assert "line 139." not in report


@pytest.mark.parametrize("flaw", ["no boot", "node1 refuses pods"])
def test_the_report_gives_away_no_secret_and_no_user(examine, lab, monkeypatch, flaw):
    monkeypatch.setenv("HOME", "/srv/people/a1")
    monkeypatch.setenv("LOGNAME", "marguerite")
    monkeypatch.setenv("https_proxy", "corp-login:Tr0ub4dor-x9@proxy.example:3128")
    lab.log = (
        "kubeadm join --token abcdef.0123456789ghijkl\n"
        "via corp-login:Tr0ub4dor-x9@proxy.example:3128, which refused Tr0ub4dor-x9\n"
        "GET https://mirror-login:pw@mirror.example/\n"
        "in /srv/people/a1/.cache and /tmp/pytest-of-marguerite\n"
    )
    report = examine(flaw).report
    assert "in /home/user/.cache and /tmp/pytest-of-user" in report
    private = ["0123456789ghijkl", "Tr0ub4dor", "corp-login", "mirror-login", ":pw@", "marguerite"]
    assert [text for text in private if text in report] == []


@pytest.mark.usefixtures("lab")
def test_a_file_that_is_there_is_not_overwritten(tmp_path):
    (mine := tmp_path / "doctor.txt").write_text("mine")
    with pytest.raises(InvalidInput, match="File exists"):
        write_attachment(tmp_path, LabSpec(), {}, [])
    assert mine.read_text() == "mine"


def test_a_folder_that_cannot_be_written_is_refused_before_a_boot(lab, tmp_path, capsys):
    (file := tmp_path / "file").touch()
    assert main(["doctor", "--deep", "--reports", str(file)]) == 2
    assert "cannot write a run" in capsys.readouterr().err
    assert lab.clusters == []
