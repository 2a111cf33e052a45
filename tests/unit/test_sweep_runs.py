"""A sweep under pytest, on the fake lab: its shared start, its summary and its page."""

import json
import os
import re

import pytest
from fake_lab import FakeLab, FakeSnapshot, build_instead
from fake_traps import UNREACHED, never, trap, use_fake_traps

from kubefault.errors import LabError
from kubefault.host import cache as caching
from kubefault.run import checkpoints
from kubefault.run.plan import Plan
from kubefault.run.shared_starts import resting_points
from kubefault.scenario.model import Scenario

TRAP = trap("<<function>>", "<<leaves>>") | {"name": "before <b>a write</b>"}
STEPS = [{"shell": "toss"}, TRAP, never("shim"), never("mount")]
HARMLESS = [(f"main.f{number}", "nothing") for number in range(4)]


@pytest.fixture
def lab(monkeypatch):
    build_instead(monkeypatch, lab := FakeLab())
    use_fake_traps(monkeypatch)
    return lab


@pytest.fixture
def slow_steps(monkeypatch):
    monkeypatch.setattr(checkpoints, "_WORTH_SAVING_SECONDS", 1e-9)


@pytest.fixture
def sweep(project, lab):
    def run(moments, *arguments, steps=STEPS):
        variants = {
            f"{number:02}-m": {"with": {"function": function, "leaves": leaves}}
            for number, (function, leaves) in enumerate(moments, 1)
        }
        content = {"kubefault": 1, "summary": "Clean.", "variants": variants, "steps": steps}
        (project.path / "swept.yaml").write_text(json.dumps(content))
        return project.runpytest_inprocess("swept.yaml", "--lab-confirm=0", *arguments)

    return run


@pytest.fixture
def page(project):
    return lambda: (project.path / "reports/latest/index.html").read_text()


def test_failures_of_one_kind_share_a_line_and_a_group(sweep, page):
    moments = [("main.a", "shim"), (UNREACHED, "x"), ("main.b", "mount"), ("main.c", "shim")]
    output = sweep([*moments, ("main.d", "nothing")]).stdout.str()
    counts, first, second, *_ = output.partition("= kubefault =")[2].splitlines()[1:]
    assert counts.endswith(": 3 new violation, 1 never reached, 1 passed")
    assert re.fullmatch(r"KIND 1 +no-shim; at 'swept.yaml::swept\[01-m,.*' and 1 more", first)
    assert re.fullmatch(r"KIND 2 +no-mount; at 'swept.yaml::swept\[03-m,.*'", second)
    assert "Kind 1, at 2 of 5: no-shim" in page()
    assert '<a class="never-reached" href="#test-1"' in page()
    assert "before &lt;b&gt;a write" in page()


def test_a_resumed_sweep_shows_its_moments_in_order_and_links_each_to_its_test(sweep, page):
    steps = [{"shell": "touch <<function>>"}, *STEPS[1:]]
    sweep(HARMLESS[:3], steps=steps)
    sweep([("main.g0", "x"), ("main.g1", "x"), HARMLESS[2]], "--lab-resume", steps=steps)
    links = re.findall(r'<a class="passed" href="#test-(\d)" title="(\d+)', page())
    assert links == [("1", "01"), ("2", "02"), ("0", "03")]
    sections = page().split('<details class="test"')[1:]
    assert [re.search(r"touch main\.(\w+)", text)[1] for text in sections] == ["f2", "g0", "g1"]


def test_variants_with_one_and_the_same_trap_are_no_sweep(sweep, page):
    assert "SWEEP" not in sweep([("main.f", "a"), ("main.f", "b")]).stdout.str()
    assert 'id="matrix"' in page()


def test_tests_and_their_controls_go_on_from_one_snapshot(sweep, lab, slow_steps, results):
    lab.coins = iter("TH")  # for the first test, and for the snapshot
    sweep([*HARMLESS[:3], ("main.last", "shim")]).assert_outcomes(passed=3, failed=1)
    assert results()[-1]["control"] == "held"
    assert ["heads" in cluster.files for cluster in lab.clusters] == [False] + [True] * 5
    assert [snapshot.is_discarded for snapshot in lab.later_snapshots] == [True]


def test_a_confirmation_takes_the_shared_steps_again(sweep, lab, slow_steps, results):
    lab.coins = iter("THT")
    sweep([*HARMLESS[:2], ("main.last", "shim")], "--lab-confirm=1")
    assert results()[-1]["verdict"] == "violated"
    assert "heads" not in lab.clusters[-1].files
    assert [snapshot.is_discarded for snapshot in lab.later_snapshots] == [True, True]


@pytest.mark.parametrize("arguments", [["-k", "01-m"], ["--lab-repeat=2"], ["--lab-keep"]])
def test_a_lone_test_a_repeat_and_a_lab_to_keep_take_no_snapshot(sweep, lab, slow_steps, arguments):
    assert sweep(HARMLESS[:3], *arguments).ret == pytest.ExitCode.OK
    assert lab.later_snapshots == []


def test_quick_steps_are_not_saved(sweep, lab):
    sweep(HARMLESS).assert_outcomes(passed=4)
    assert lab.later_snapshots == []


def test_a_snapshot_that_fails_is_tried_once_and_costs_no_verdict(sweep, slow_steps, monkeypatch):
    tries = []

    def refuse(snapshot, work):
        tries.append(work)
        raise LabError("no room")

    monkeypatch.setattr(FakeSnapshot, "after", refuse)
    sweep(HARMLESS).assert_outcomes(passed=4)
    assert len(tries) == 1


def test_an_interrupted_run_leaves_no_snapshot(sweep, project, lab, slow_steps):
    project.makeconftest("""
        import pytest

        def pytest_runtest_setup(item):
            if "03-m" in item.name:
                pytest.exit("stopped")
        """)
    sweep(HARMLESS)
    assert [snapshot.is_discarded for snapshot in lab.later_snapshots] == [True]


def test_only_the_snapshots_of_a_killed_run_are_removed(cache):
    orphan, in_use, other = (
        caching.cached(name, [key], lambda _: None)
        for name, key in [("steps", "1"), ("steps", "2"), ("kubeadm", "3")]
    )
    for entry in (orphan, other):
        os.close(caching._seals_in_use.pop(entry))
    checkpoints.Checkpoints(None)
    assert {file.stem for file in cache.iterdir()} == {in_use.name, other.name}


POD, KILL = {"pod": {"name": "web"}}, {"fault": "kill-process", "process": "runtime"}


@pytest.mark.parametrize(
    ("steps", "keys", "expected"),
    [
        ([POD, {"shell": "a"}, trap()], {}, [1, 2]),
        ([POD, {"kubectl": "delete pod web --wait=false"}, KILL], {}, [1]),
        ([{"pod": {"name": "web", "wait": False}}, KILL], {}, []),
        ([KILL | {"setup": True}, POD, trap()], {}, []),
        ([POD | {"control": False}, trap()], {}, []),
        ([POD, trap(), never("x") | {"since": "start"}], {}, []),
        ([POD, trap()], {"reproduces": {"checks": "c", "sometimes": True}}, []),
    ],
)
def test_a_test_is_saved_only_where_a_pause_is_harmless(steps, keys, expected):
    data = {"summary": "s", "steps": [*steps, never("y", "c")], **keys}
    scenario = Scenario.model_validate(data)
    assert list(resting_points(Plan(scenario.steps, scenario.reproduces))) == expected
