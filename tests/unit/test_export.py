"""What `kubefault export` writes. tests/lab runs the scripts on real nodes."""

import json
import re
import shutil
import subprocess
import tarfile
from typing import get_args

import pytest
from agreement.recorded import history_of
from pydantic import TypeAdapter
from recordings import altered, recorded

from kubefault.cli import main
from kubefault.judge.history import Checked, LeftoverKind
from kubefault.record.secrets.places import note_secrets
from kubefault.report.export.bash import code, command, fed, here_document, pruned
from kubefault.report.export.library import Library
from kubefault.report.export.script import reproducer
from kubefault.report.export.windows import Windows
from kubefault.report.steps import RanStep
from kubefault.scenario.steps import Step

AWKWARD = 'it\'s "$(touch ran)" `touch ran` \\ é\nEOF\n```<b>@someone'
REVISION = "refresh-duplicates-pods_revision_labsnap_debian-13_1.32.3"


@pytest.fixture
def export(stored_run, tmp_path):
    def run(*options):
        out = tmp_path / "the bug"
        assert main(["export", str(stored_run / REVISION), "--out", str(out), *options]) == 0
        return out

    return run


def bash(script, *arguments, **options):
    command = ["bash", "-c", script, "bash", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


def test_the_folder_and_its_archive_hold_the_same(export):
    out = export()
    names = {str(path.relative_to(out.parent)) for path in out.rglob("*")}
    with tarfile.open(f"{out}.tar.gz") as archive:
        assert set(archive.getnames()) == names | {out.name}
    wanted = ["reproduce.sh", "Vagrantfile", "issue.md", "scenario.yaml", "lab/Vagrantfile"]
    wanted += ["provisioning/microk8s.sh", "evidence/control/node1/journal.log"]
    assert all((out / name).is_file() for name in wanted)
    provisioning = {path.name for path in (out / "provisioning").iterdir()}
    assert provisioning == {"guest.sh", "lib", "containerd", "microk8s.sh"}
    assert "This exact lab was not run" in (out / "Vagrantfile").read_text()


def test_by_default_it_is_the_latest_violation(stored_run, monkeypatch, capsys):
    monkeypatch.chdir(stored_run.parents[2])
    assert main(["export", "--out", "bug"]) == 0
    assert "exported refresh-kill-mode[control-group" in capsys.readouterr().out


def test_a_test_that_held_is_refused(stored_run, tmp_path, capsys):
    held = stored_run / REVISION.replace("revision", "current")
    assert main(["export", str(held), "--out", str(tmp_path / "bug")]) == 2
    assert "was held: there is no bug to report" in capsys.readouterr().err
    assert not (tmp_path / "bug").exists()


def test_nothing_is_overwritten(stored_run, tmp_path, capsys):
    (tmp_path / "bug").mkdir()
    (tmp_path / "bug/issue.md").write_text("mine")
    assert main(["export", str(stored_run), "--out", str(tmp_path / "bug")]) == 2
    assert "is not an empty folder" in capsys.readouterr().err
    assert (tmp_path / "bug/issue.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("form", "first", "count"),
    [
        ("kubernetes", "### What happened?", 10),
        ("microk8s", "#### Summary", 6),
        ("containerd", "### Description", 6),
    ],
)
def test_the_issue_has_the_headings_of_its_form_and_says_how_it_was_run(export, form, first, count):
    text = (export("--for", form) / "issue.md").read_text()
    headings = re.findall(r"(?m)^###+ .*", text)
    assert (headings[0], len(headings)) == (first, count)
    for fact in (
        "reproduced 1 of 1, control 0 of 1",
        "`labsnap`",
        "emulation",
        "1.7.24",
        "v1.32.3",
    ):
        assert fact in text


def test_the_issue_quotes_a_signature_that_the_run_did_not_record(export):
    top = (export() / "issue.md").read_text().partition("<details>")[0]
    assert "invalid custom binary path" in top


def test_the_issue_fits_github_whatever_the_scenario_holds(export, rewrite):
    rewrite("exec httpd -f -p 8080", "x" * 100_000)
    rewrite("2 copies of pod/writer", "y" * 100_000)
    assert len((export() / "issue.md").read_text()) <= 65_536


@pytest.mark.parametrize("name", ["duplicates", "cpuset", "kill-loop"])
def test_a_script_is_sound_shell_and_touches_nothing_without_consent(name, tmp_path):
    (script := tmp_path / "reproduce.sh").write_text(reproducer(recorded(name), {"reason": "-"}))
    subprocess.run(["shellcheck", "--severity=error", script], check=True)
    # With no program to run, a mistake here could not harm this machine.
    refused = bash(f"PATH=/nonexistent; source {script} --control", input="n\n")
    assert refused.returncode == 125
    assert re.search("nothing was touched|this needs root", refused.stderr)


@pytest.mark.parametrize("kind", get_args(LeftoverKind))
def test_every_kind_of_leftover_has_a_shell_form(kind):
    history = history_of({"eventually": {"leftovers": "none", "kind": kind}})
    script = reproducer(altered(history, Checked, to={"verdict": "violated"}), {"reason": "-"})
    assert f"is_it() {{ has_no_leftovers {kind} ''" in script


def test_further_pairs_are_counted_in_the_issue_and_stay_out_of_the_archive(export, stored_run):
    again = stored_run / REVISION / "again-1"
    shutil.copytree(stored_run / REVISION / "control", again / "control")
    shutil.copytree(stored_run / REVISION / "node1", again / "node1")
    (again / "node1/containers.log").write_text("LEAK1fromTheSecondTrial")
    note_secrets(again.parent, [{"data": {"k": "TEVBSzFmcm9tVGhlU2Vjb25kVHJpYWw="}}])
    summary = json.loads((stored_run / "summary.json").read_text())
    [result] = (result for result in summary["results"] if result["folder"] == REVISION)
    result["counts"] = {"one-writer": {"violated": 2, "trials": 3, "controls": 3}}
    result["reason"] += "; also, it was unknown: LEAK1fromTheSecondTrial"
    (stored_run / "summary.json").write_text(json.dumps(summary))

    out = export()
    assert "violated in 2 of 3 with the fault, 0 of 3 without" in (out / "issue.md").read_text()
    assert list(out.rglob("again-*")) == []
    assert [f for f in out.rglob("*") if f.is_file() and b"LEAK1" in f.read_bytes()] == []


def test_text_that_kubectl_would_read_as_something_else_is_quoted(export, rewrite):
    rewrite('"exec httpd -f -p 8080"', '"1e3"')
    out = export()
    assert "- '1e3'\n" in (out / "reproduce.sh").read_text()
    assert "- '1e3'\n" in (out / "issue.md").read_text()


FAULT = {"fault": "restart-service", "unit": "kubelet"}
SET_UP, CAUSE = FAULT | {"setup": True}, {"shell": "x", "control": False}
LEFT_OUT_WAIT = {"wait": {"shell": "x"}, "control": False}


@pytest.mark.parametrize(
    ("steps", "windows"),
    [
        ([LEFT_OUT_WAIT, CAUSE, CAUSE], "1 2 2 2"),
        ([CAUSE, FAULT, FAULT], "1 1 2 2"),
        ([SET_UP, CAUSE, FAULT], "1 1 1 3"),
        ([FAULT, SET_UP, CAUSE], "1 1 1 1"),
    ],
)
def test_a_cause_opens_the_window_until_a_real_fault_does(steps, windows):
    typed = TypeAdapter(list[Step]).validate_python(steps)
    opened = Windows([RanStep(i, step, "", 0, 0, "done", "") for i, step in enumerate(typed)])
    assert [opened.asking(i, "fault").window for i in range(4)] == [
        f"step{number}" for number in windows.split()
    ]


def test_text_stays_text_in_the_shell(tmp_path):
    printed = bash(command("printf", "%s|", AWKWARD, f"{code('$1')} $1"), "a b", cwd=tmp_path)
    assert printed.stdout == f"{AWKWARD}|a b $1|"
    assert bash(f"cat {here_document(AWKWARD)}", cwd=tmp_path).stdout == f"{AWKWARD}\n"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("text", ["", f"{AWKWARD}\r\n\n", AWKWARD, "0/a %s\\0\01/b\0"])
def test_a_command_is_fed_the_very_bytes(text, tmp_path):
    bash(fed("cat >fed", text), cwd=tmp_path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [text.encode()]


def test_only_the_functions_that_are_needed_are_kept():
    library = "".join(
        f"# about c\n{name}() {{\n    {body}\n}}\n\n" for name, body in ["ab", "b:", "c:"]
    )
    assert re.findall(r"(\w)\(\)", pruned(library, "a")) == ["a", "b"]


@pytest.mark.parametrize(
    ("listed", "uid"), [("echo a", "a"), ("echo a b", "b"), ("false", "no-such-pod")]
)
def test_what_is_meant_for_a_pod_that_is_not_found_does_not_go_to_the_node(listed, uid):
    functions = Library.for_use_by("uid_on_node").functions
    assert bash(f"{functions}\nlist() {{ {listed}; }}; uid_on_node web").stdout == f"{uid}\n"
