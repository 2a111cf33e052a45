"""A slow set-up that is kept from run to run, under pytest on the fake lab."""

import json
from argparse import Namespace

import pytest
from fake_lab import FakeLab, FakeSnapshot, build_instead
from fake_traps import never, trap, use_fake_traps

from kubefault.cli.upkeep import gc
from kubefault.errors import LabError
from kubefault.host import cache as caching
from kubefault.judge.history import Began, History, StepBegan
from kubefault.lab.spec import LabSpec
from kubefault.record.observer import Observer
from kubefault.run import kept_setups
from kubefault.run.plan import Plan
from kubefault.scenario.model import Scenario

TOSS = {"shell": "toss"}


@pytest.fixture(autouse=True)
def lab(monkeypatch):
    """Only the first set-up that is taken leaves `heads`."""
    build_instead(monkeypatch, lab := FakeLab("H" + "T" * 99))
    use_fake_traps(monkeypatch)
    monkeypatch.setattr(kept_setups, "_WORTH_KEEPING_SECONDS", 0)
    return lab


@pytest.fixture
def run(project, results):
    def run(*arguments, set_up=(TOSS,), check="mount", **keys):
        steps = [*set_up, trap(), never(check)]
        content = {"kubefault": 1, "summary": "Clean.", "steps": steps, **keys}
        (project.path / "edited.yaml").write_text(json.dumps(content))
        project.runpytest_inprocess("edited.yaml", *arguments)
        return results()[-1]

    return run


@pytest.fixture
def kept(cache):
    return lambda: sorted(path for path in cache.glob("set-up-*") if path.is_dir())


@pytest.fixture
def history(project):
    return lambda result: History.load(
        project.path / "reports/latest" / result["folder"] / "history.jsonl"
    )


def has_first_set_up(lab):
    return ["heads" in cluster.files for cluster in lab.clusters]


def test_an_edited_check_goes_on_from_the_first_run_and_says_so(run, lab, kept, history):
    for check in ("mount", "shim"):
        result = run(check=check)
        assert result["outcome"] == "passed"
        assert [step.index for step in history(result).of(StepBegan)] == [0, 1, 2]
        [began] = history(result).of(Began)
        assert "saved after step 1, and restored" in began.caveats[-1]
    assert has_first_set_up(lab) == [True, True, True]
    assert len(kept()) == 1


def test_a_control_shares_the_set_up_and_a_confirmation_does_not(run, lab):
    run()
    assert run(check="broken")["verdict"] == "violated"
    assert has_first_set_up(lab) == [True] * 4 + [False] * 3


def test_what_an_old_set_up_brought_about_is_no_violation_and_ends_it(run, kept):
    run()
    assert run(check="heads")["verdict"] == "inconclusive"
    assert kept() == []
    assert run(check="heads")["outcome"] == "passed"


@pytest.mark.parametrize("what", ["file", "include", "lab", "code", "age", "note", "snapshot"])
def test_it_is_taken_again_after_a_change_of(what, run, project, lab, kept, monkeypatch):
    (file := project.path / "conf").write_text("a")
    (include := project.path / "part.yaml").write_text("- shell: toss")
    (code := project.path / "code").write_text("a")
    monkeypatch.setattr(kept_setups, "_code_of", lambda spec: [code])
    set_up = [{"file": {"from": "conf", "to": "/conf"}}, {"include": "part.yaml"}]
    run(set_up=set_up)
    [entry] = kept()
    {
        "file": lambda: file.write_text("b"),
        "include": lambda: include.write_text("- shell: touch b"),
        "lab": lambda: setattr(lab, "build_name", "second"),
        "code": lambda: code.write_text("b"),
        "age": lambda: monkeypatch.setattr(kept_setups, "_LIFETIME_SECONDS", 0),
        "note": lambda: (entry / "note.json").write_text('{"began'),
        "snapshot": lambda: (entry / "files").write_text("{"),
    }[what]()
    assert run(set_up=set_up)["outcome"] == "passed"
    assert has_first_set_up(lab) == [True, True, False, False]


def test_a_check_that_needs_another_recorder_has_another_key(lab):
    def name(condition):
        steps = [TOSS, trap(), {"check": "c", "never": condition, "for": 1}]
        plan = Plan(Scenario.model_validate({"summary": "s", "steps": steps}).steps)
        return kept_setups.KeptSetUp(plan, 1)._name_on(lab.snapshot)

    assert name({"shell": "a"}) == name({"gone": "web"}) != name({"ready": "deployment/web"})


@pytest.mark.parametrize("argument", ["--lab-fresh", "--lab-confirm=0", "--lab-repeat=2", "--pdb"])
def test_some_runs_take_every_step(run, lab, argument):
    run()
    run(argument)
    assert not any(has_first_set_up(lab)[2:])
    assert len(lab.later_snapshots) == 1


def test_neither_a_long_run_nor_one_in_ci_keeps_any(run, lab, monkeypatch):
    run(variants={name: {} for name in "abcd"})
    monkeypatch.setenv("CI", "true")
    run()
    assert (len(lab.clusters), lab.later_snapshots) == (5, [])


def test_a_quick_set_up_is_taken_once_and_leaves_nothing(run, lab, cache, monkeypatch):
    monkeypatch.setattr(kept_setups, "_WORTH_KEEPING_SECONDS", 3600)
    assert run()["outcome"] == "passed"
    assert len(lab.clusters) == 1
    assert run(check="broken")["verdict"] == "violated"
    assert list(cache.glob("set-up-*")) == []


def test_a_set_up_that_fails_is_taken_once(run, lab, cache):
    assert "step 1 (shell: false)" in run(set_up=[{"shell": "false"}])["reason"]
    assert (len(lab.clusters), list(cache.glob("set-up-*"))) == (1, [])


def test_a_snapshot_that_fails_costs_no_verdict(run, history, monkeypatch):
    def fail(snapshot, work, name):
        work(snapshot.restore())
        raise LabError("no room")

    monkeypatch.setattr(FakeSnapshot, "after", fail)
    result = run()
    assert result["outcome"] == "passed"
    assert [step.index for step in history(result).of(StepBegan)] == [0, 1, 2]


def test_one_that_does_not_restore_is_given_up(run, lab, kept):
    run()
    lab.doomed = [3]
    assert run()["outcome"] == "passed"
    assert kept() == []


def test_the_oldest_go_unless_a_run_uses_them(run, kept, monkeypatch):
    monkeypatch.setattr(kept_setups, "MOST_KEPT", 1)
    run()
    [oldest] = kept()
    assert caching.claim(oldest)
    run(set_up=[{"shell": "touch a"}])
    [newest] = set(kept()) - {oldest}
    assert oldest.exists()
    caching.release(oldest)
    (oldest.parent / f"set-up-killed-{'0' * 12}.partial").mkdir()
    kept_setups.prune_set_ups()
    assert kept() == [newest]


def test_secrets_stay_private_and_gc_frees_them(run, lab, kept, cache, monkeypatch, capsys):
    secret = {"metadata": {}, "data": {"password": "aHVudGVyMmh1bnRlcjI="}}
    monkeypatch.setattr(Observer, "secrets", [secret])
    run()
    [entry] = kept()
    assert entry.stat().st_mode & 0o077 == 0
    monkeypatch.setattr(Observer, "secrets", [])
    noted = []
    monkeypatch.setattr("kubefault.run.attempt.note_secrets", lambda _, all_: noted.extend(all_))
    run()
    assert noted == [secret]
    gc(Namespace(older_than=30, dry_run=False, reports=cache / "reports"))
    assert entry.name in capsys.readouterr().out
    assert kept() == []


POD, KILL = {"pod": {"name": "web"}}, {"fault": "kill-process", "process": "runtime"}
LOOKS_BACK = {"check": "b", "eventually": {"shell": "a"}, "within": 1, "since": "start"}


@pytest.mark.parametrize(
    ("steps", "spec", "is_kept"),
    [
        ([POD, KILL], {}, True),
        ([POD], {}, False),
        ([POD, never("x"), KILL], {}, False),
        ([POD, KILL, LOOKS_BACK], {}, False),
        ([{"kubectl": "create cronjob c"}, POD, KILL], {}, False),
        ([POD, KILL], {"provider": "vagrant"}, False),
        ([POD, KILL], {"os": "ubuntu-24.04"}, False),
    ],
)
def test_none_is_kept_where_its_age_could_decide_the_verdict(steps, spec, is_kept):
    plan = Plan(Scenario.model_validate({"summary": "s", "steps": [*steps, never("y")]}).steps)
    assert bool(kept_setups.set_up_to_keep(plan, LabSpec(**spec))) == is_kept
