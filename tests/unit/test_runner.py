"""The one runner on the fake lab: by itself, under pytest, and under a search."""

from contextlib import closing

import pytest
import yaml
from fake_lab import FakeCluster, FakeLab, build_instead

from kubefault.errors import LabError
from kubefault.judge.manners import Manner
from kubefault.lab.spec import LabSpec
from kubefault.report.categories import category_of
from kubefault.report.stored import load_run
from kubefault.run import checkpoints
from kubefault.run.runner import Attempts
from kubefault.scenario.loader import load
from kubefault.search.draft import Draft
from kubefault.search.lab_trials import LabTrials
from kubefault.search.recorded_run import RecordedRun, job_of

FAULT = {"fault": "shell", "run": "touch broken", "landed": "test -e broken", "undo": "rm broken"}
HOLDS = {"check": "c", "never": {"shell": "test -e other"}, "for": "10ms"}
BREAKS = HOLDS | {"never": {"shell": "test -e broken"}}
BUG = {"checks": "c"}


@pytest.fixture
def scenario(project):
    def write(*steps, **keys):
        file = project.path / "web.yaml"
        data = {"kubefault": 1, "summary": "It holds.", "steps": list(steps), **keys}
        file.write_text(yaml.safe_dump(data))
        return file

    return write


@pytest.fixture
def run(project):
    return RecordedRun(project.path / "reports")


def job(file):
    return job_of(file, None, load(file)[None], LabSpec())


def summary(results):
    return [(result["attempt"], result["verdict"], result["lab_error"]) for result in results]


@pytest.fixture(params=["pytest", "search"])
def conclude(request, project, run, results):
    """Runs a file as either user of the runner does, and returns what is on record."""

    def on_record(file):
        if request.param == "pytest":
            project.runpytest(file, "--lab-confirm=0")
        else:
            run.conclude(job(file), further_pairs=0)
        return results()

    return on_record


@pytest.mark.parametrize(
    ("doomed", "expected"),
    [
        ([], [(1, "violated", False)]),
        ([1], [(1, "inconclusive", True), (2, "violated", False)]),
        ([2], [(1, "inconclusive", True), (2, "violated", False)]),
        ([1, 2], [(1, "inconclusive", True), (2, "inconclusive", True)]),
    ],
    ids=["never", "in-the-trial", "in-the-control", "twice"],
)
def test_a_test_whose_lab_is_lost_runs_once_more(
    conclude, scenario, project, monkeypatch, doomed, expected
):
    built = build_instead(monkeypatch, lab := FakeLab(doomed=doomed))
    results = conclude(file := scenario(FAULT, BREAKS))
    assert summary(results) == expected
    copies = project.path.glob("reports/latest/*/scenario.yaml.txt")
    assert {c.parent.name: c.read_text() for c in copies} == {
        result["folder"]: file.read_text() for result in results
    }
    tests = load_run(project.path / "reports/latest")
    assert [test.retried for test in tests] == [True] * (len(expected) - 1) + [False]
    assert len(built) == 1
    assert all(cluster.is_closed for cluster in lab.clusters)


@pytest.mark.parametrize(
    ("keys", "outcome"), [({}, "error"), ({"reproduces": BUG | {"sometimes": True}}, "passed")]
)
def test_a_second_attempt_does_not_hide_a_new_violation_of_the_first(
    conclude, scenario, monkeypatch, keys, outcome
):
    build_instead(monkeypatch, FakeLab(coins="HT", doomed=[2]))
    check = HOLDS | {"never": {"shell": "test -e heads"}}
    first, second = conclude(scenario(FAULT, {"shell": "toss-if broken"}, check, **keys))
    assert (first["checks"], second["checks"]) == ({"c": "violated"}, {"c": "held"})
    assert second["outcome"] == outcome
    assert ("c did not recur" in second["reason"]) == (outcome == "error")


def test_a_step_that_fails_is_not_tried_again(conclude, scenario, monkeypatch):
    build_instead(monkeypatch, FakeLab())
    assert summary(conclude(scenario({"shell": "false"}, HOLDS))) == [(1, "inconclusive", False)]


def test_a_verdict_stands_although_the_lab_was_lost_after_it(conclude, scenario, monkeypatch):
    def lose_it(*_, **__):
        raise LabError("the VM is gone")

    build_instead(monkeypatch, FakeLab())
    monkeypatch.setattr("kubefault.run.trial.gather_logs", lose_it)
    assert summary(conclude(scenario({"shell": "touch broken"}, BREAKS))) == [(1, "violated", True)]


def test_a_build_that_failed_is_not_tried_again(conclude, scenario, monkeypatch):
    built = build_instead(monkeypatch, LabError("no room"))
    file = scenario(HOLDS)
    [result] = conclude(file)
    assert (result["verdict"], result["reason"], len(built)) == ("inconclusive", "no room", 1)


def test_jobs_share_a_labs_snapshot_or_its_error(scenario, project, monkeypatch):
    for lab in (FakeLab(), LabError("no room")):
        built = build_instead(monkeypatch, lab)
        project.runpytest(scenario(HOLDS), "--lab-repeat=2", "--lab-kubernetes=1.31,1.32")
        assert [spec.kubernetes for spec in built] == ["1.31", "1.32"]


def test_a_bug_that_did_not_show_is_told_by_data(conclude, scenario, monkeypatch):
    build_instead(monkeypatch, FakeLab())
    [result] = conclude(scenario(FAULT, HOLDS, reproduces=BUG))
    assert category_of(result | {"reason": "in other words"}) == "no longer reproduces"
    assert category_of(result | {"not_reproduced": []}) == "failed"
    del result["not_reproduced"]  # as earlier releases stored it
    assert category_of(result) == "no longer reproduces"


def test_a_held_lab_lives_until_it_is_closed(run, scenario, monkeypatch):
    build_instead(monkeypatch, lab := FakeLab())
    with closing(Attempts(run.runner, job(scenario(FAULT, HOLDS, reproduces=BUG)))) as attempts:
        result = attempts.conclude(1, worth_holding=lambda best: not best.is_green)
        [cluster] = lab.clusters
        assert (cluster.is_closed, "broken" in cluster.files) == (False, True)
    assert cluster.is_closed
    assert category_of(result) == "no longer reproduces"


def test_a_kept_lab_is_on_record_and_ends_the_run(scenario, project, results, monkeypatch):
    class Kept:
        directions = "ssh to it"

    build_instead(monkeypatch, FakeLab())
    monkeypatch.setattr(FakeCluster, "keep", lambda _: Kept, raising=False)
    project.runpytest(scenario(FAULT, BREAKS), "--lab-keep", "--lab-repeat=2")
    [result] = results()
    assert (result["kept"], result["control"]) == ("ssh to it", None)


def test_a_python_tests_second_attempt_has_the_steps_of_its_fixtures(project, results, monkeypatch):
    build_instead(monkeypatch, lab := FakeLab(doomed=[2]))
    project.makepyfile("""
        import pytest

        @pytest.fixture
        def prepared(lab):
            lab.shell("touch prepared")

        @pytest.mark.lab
        def test_it(lab, prepared):
            lab.shell("touch broken", control=False)
            assert not lab.node().run("test -e broken").ok
        """)
    project.runpytest("--lab-confirm=0").assert_outcomes(failed=1)
    assert summary(results()) == [(1, "inconclusive", True), (2, "violated", False)]
    assert ["prepared" in cluster.files for cluster in lab.clusters] == [True, False, True, True]


@pytest.mark.parametrize(("doomed", "attempts"), [([], 1), ([3], 2)])
def test_a_screening_starts_from_a_checkpoint_and_its_second_attempt_from_the_start(
    run, scenario, results, monkeypatch, doomed, attempts
):
    build_instead(monkeypatch, lab := FakeLab(coins="TTH", doomed=doomed))
    monkeypatch.setattr(checkpoints, "_WORTH_SAVING_SECONDS", 0)
    draft = Draft.of(load(scenario({"shell": "toss"}, FAULT, BREAKS, reproduces=BUG))[None])
    with closing(LabTrials(run, "web", {})) as trials:
        assert [trials.screen(draft).verdict for _ in range(2)] == ["violated"] * 2
        [checkpoint] = lab.later_snapshots
        assert checkpoint.is_discarded == bool(doomed)
    assert [result["attempt"] for result in results()[1:]] == list(range(1, attempts + 1))
    # The first screening and the checkpoint each tossed a coin. Only a third is heads.
    assert ("heads" in lab.clusters[-1].files) == bool(doomed)


def test_how_a_check_failed_reaches_a_search_through_its_history(run, scenario, monkeypatch):
    build_instead(monkeypatch, FakeLab())
    seen = LabTrials(run, "web", {}).confirm(Draft.of(load(scenario(FAULT, BREAKS))[None]))
    assert seen.manners == {"c": {Manner("shell", "exited", about="test -e broken", value="0")}}


def test_a_search_ends_when_its_lab_does_not_start_twice(run, scenario, monkeypatch):
    build_instead(monkeypatch, FakeLab(doomed=[1, 2]))
    with pytest.raises(LabError, match="did not start"):
        LabTrials(run, "web", {}).confirm(Draft.of(load(scenario(HOLDS))[None]))
