"""`--lab-resume`, on a lab with no VM. Each test that runs leaves its name in `ran`."""

import json
from pathlib import Path

import pytest

from kubefault.report.run_folder import RunFolder

CANNOT_TELL = 125
CONFTEST = f"""
import os, signal, sys
from pathlib import Path
import pytest
sys.path.insert(0, {str(Path(__file__).parent)!r})
from fake_lab import FakeLab, build_instead
from kubefault.errors import LabError

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    name = item.name.partition("[")[2].partition(",")[0]
    with open("ran", "a") as ran:
        print(name, file=ran)
    if Path(f"kill-{{name}}").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    if Path(f"interrupt-{{name}}").exists():
        raise KeyboardInterrupt
    with pytest.MonkeyPatch.context() as patch:
        build_instead(patch, LabError("no VM") if Path("no-lab").exists() else FakeLab())
        return (yield)
"""


@pytest.fixture
def write(project):
    project.makeconftest(CONFTEST)

    def scenario(**commands):
        variants = {name: {"with": {"do": command}} for name, command in commands.items()}
        check = {"check": "clean", "never": {"shell": "test -e mess"}, "for": "0.05s"}
        steps = [{"shell": "<<do>>", "control": False}, check]
        content = {"kubefault": 1, "summary": "Clean.", "steps": steps, "variants": variants}
        (project.path / "web.yaml").write_text(json.dumps(content))

    return scenario


@pytest.fixture
def run(project):
    """The exit status, and the variants that ran."""

    def status_and_names(*arguments, during="", how=project.runpytest_inprocess):
        (ran := project.path / "ran").write_text("")
        (mishap := project.path / (during or "calm")).touch()
        status = how("web.yaml", *arguments).ret
        mishap.unlink()
        return status, ran.read_text().split()

    return status_and_names


def outcomes(results):
    return [(result["variant"], result["outcome"]) for result in results()]


@pytest.mark.parametrize(("mishap", "workers"), [("kill-b", "1"), ("interrupt-b", "0")])
def test_a_run_goes_on_where_it_stopped(project, write, run, results, mishap, workers):
    write(a="touch mess", b="touch b", c="touch c")
    assert run(during=mishap, how=project.runpytest_subprocess)[1] == ["a", "b"]
    assert run("--lab-resume", "-n", workers) == (pytest.ExitCode.TESTS_FAILED, ["b", "c"])
    assert outcomes(results) == [("a", "failed"), ("b", "passed"), ("c", "passed")]
    assert len(list(project.path.glob("reports/runs/*"))) == 1


def test_a_finished_run_runs_nothing_and_says_how_it_ended(project, write, run):
    write(a="touch a")
    run()
    again = project.runpytest("web.yaml", "--lab-resume")
    assert again.ret == pytest.ExitCode.OK
    again.assert_outcomes(deselected=1)
    again.stdout.fnmatch_lines(["PASSED*web[[]a,*", "resumed: the results of 1 of these tests*"])


def test_a_changed_test_runs_again_and_loses_its_old_result(write, run, results):
    write(a="touch mess", b="touch b")
    run()
    write(a="touch a", b="touch b")
    assert run("--lab-resume") == (pytest.ExitCode.OK, ["a"])
    assert outcomes(results) == [("b", "passed"), ("a", "passed")]


def test_a_rebuilt_binary_makes_another_lab(project, write, run):
    write(a="touch a")
    (binary := project.path / "kubelet").write_bytes(Path("/bin/true").read_bytes())
    run(own := "--lab-binary=kubelet=kubelet")
    assert run(own, "--lab-resume")[1] == []
    binary.write_bytes(binary.read_bytes() + b"\0")
    assert run(own, "--lab-resume")[1] == ["a"]


def test_a_lab_error_runs_again_and_counts_until_it_has(write, run):
    write(a="touch a", b="touch b")
    assert run(during="no-lab")[0] == CANNOT_TELL
    assert run("--lab-resume", "-k", "web[a") == (CANNOT_TELL, ["a"])
    assert run("--lab-resume") == (pytest.ExitCode.OK, ["b"])


def test_an_older_run_is_named_by_its_id_or_its_folder(project, write, run):
    write(a="touch a", b="touch b")
    run("-k", "web[a")
    older = (project.path / "reports/latest").resolve()
    run()
    assert run(f"--lab-resume={older.name}")[1] == ["b"]
    assert run(f"--lab-resume={older}")[1] == []


def test_what_cannot_be_resumed_is_refused(project, write, run):
    write(a="touch a")
    project.runpytest("--lab-resume").stderr.fnmatch_lines(["*leave out --lab-resume to begin*"])
    project.runpytest("--lab-resume", "web.yaml").stderr.fnmatch_lines(["*files before the flag"])
    run()
    busy = RunFolder(project.path / "reports", (project.path / "reports/latest").resolve().name)
    assert busy.claim()
    project.runpytest("--lab-resume").stderr.fnmatch_lines(["*is still running"])
    busy.release()
