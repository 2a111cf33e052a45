"""Scenarios on the fake lab: which takes are run, and what gets the blame."""

import threading
from itertools import product

import pytest
import yaml
from fake_lab import FakeCluster, FakeLab, leave_out_the_guest, takes_in

from kubefault.errors import LabError
from kubefault.run.attempt import Attempt
from kubefault.run.plan import Checkpoint, Plan
from kubefault.scenario.model import Scenario

FAULT = "{fault: shell, run: touch broken, landed: test -e broken, undo: rm broken}"
TWO_PAIRS = [".", "again-1", "again-1/control", "control"]


def never(file, name="c"):
    return f"{{check: {name}, never: {{shell: test -e {file}}}, for: 10ms}}"


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    """Whatever the steps, no VM and no snapshot may be left."""
    leave_out_the_guest(monkeypatch)

    def conclude(*steps, lab=None, pairs=1, reproduces="[]"):
        text = f"{{summary: s, steps: [{', '.join(steps)}], reproduces: {reproduces}}}"
        scenario, lab = Scenario.model_validate(yaml.safe_load(text)), lab or FakeLab()
        plan = Plan(scenario.steps, scenario.reproduces)
        attempt = Attempt(lambda: Checkpoint(lab.snapshot), plan, tmp_path)
        attempt.run()
        judgement = attempt.conclude(pairs)
        assert all(cluster.is_closed for cluster in lab.clusters)
        assert all(snapshot.is_discarded for snapshot in lab.later_snapshots)
        assert not lab.snapshot.is_discarded
        return judgement

    return conclude


def test_a_passing_test_costs_one_take(attempt):
    lab = FakeLab()
    assert attempt("shell: touch a", FAULT, never("other"), lab=lab).outcome == "passed"
    assert len(lab.clusters) == 1


def test_a_declared_bug_costs_a_trial_and_a_control(attempt):
    lab, bug = FakeLab(), "{checks: c, shows: {shell: test -e broken}}"
    judgement = attempt("shell: touch a", FAULT, never("broken"), lab=lab, reproduces=bug)
    assert (judgement.outcome, judgement.control) == ("reproduced", "held")
    assert len(lab.clusters) == 2


def test_a_signature_that_shows_without_the_fault_is_not_green(attempt):
    bug = "{checks: c, shows: {shell: test -e a}}"
    judgement = attempt("shell: touch a", FAULT, never("broken"), reproduces=bug)
    assert judgement.outcome == "failed"
    assert "shows without the fault too" in judgement.reason


@pytest.mark.parametrize("pairs", [0, 1, 3])
def test_a_new_violation_is_confirmed_by_as_many_pairs_as_were_asked_for(attempt, tmp_path, pairs):
    lab, runs = FakeLab(), pairs + 1
    judgement = attempt("shell: touch a", FAULT, never("broken"), lab=lab, pairs=pairs)
    assert (judgement.verdict, judgement.outcome) == ("violated", "failed")
    assert str(judgement.counts["c"]) == (
        f"violated in {runs} of {runs} with the fault, 0 of {runs} without"
    )
    assert (len(takes_in(tmp_path)), len(lab.later_snapshots)) == (2 * runs, pairs)


def test_with_nothing_before_the_fault_no_snapshot_is_taken(attempt, tmp_path):
    lab = FakeLab()
    assert attempt(FAULT, never("broken"), lab=lab).verdict == "violated"
    assert (takes_in(tmp_path), lab.later_snapshots) == (TWO_PAIRS, [])


@pytest.mark.parametrize("coins", ["H" + "".join(rest) for rest in product("HT", repeat=3)])
def test_a_coin_in_the_set_up_is_never_blamed_on_the_fault(attempt, coins):
    judgement = attempt("shell: toss", FAULT, never("heads"), lab=FakeLab(coins))
    assert (judgement.verdict, judgement.outcome) == ("inconclusive", "error")


def test_pairs_end_once_a_control_has_failed_too(attempt, tmp_path):
    judgement = attempt("shell: toss", FAULT, never("heads"), lab=FakeLab("HTH"), pairs=5)
    assert "fails without the fault too (violated in 2 of 2 with the fault, 1 of 2" in (
        judgement.reason
    )
    assert takes_in(tmp_path) == TWO_PAIRS


@pytest.mark.parametrize(
    ("coins", "verdict", "words"),
    [("HTT", "inconclusive", "did not recur (violated in 1 of 3"), ("HTH", "violated", "exited 0")],
)
def test_a_race_is_blamed_only_if_it_recurs(attempt, coins, verdict, words):
    steps = FAULT, "shell: toss-if broken", never("heads")
    judgement = attempt(*steps, lab=FakeLab(coins), pairs=2)
    assert (judgement.verdict, judgement.is_green) == (verdict, False)
    assert words in judgement.reason


def test_a_check_before_the_fault_keeps_its_verdict_in_the_forked_pair(attempt):
    judgement = attempt(never("broken", "before"), FAULT, never("broken"))
    assert judgement.blamed == ["c"]
    assert (judgement.counts["before"].trials, judgement.counts["before"].violated) == (2, 0)


@pytest.mark.parametrize(("file", "verdict"), [("b", "violated"), ("a", "inconclusive")])
def test_an_ordinary_step_can_be_the_cause(attempt, file, verdict):
    judgement = attempt("shell: touch a", "{shell: touch b, control: false}", never(file))
    assert judgement.verdict == verdict
    assert judgement.control == ("held" if verdict == "violated" else "violated")


def test_with_nothing_to_leave_out_the_verdict_stands_and_says_so(attempt, tmp_path):
    judgement = attempt("shell: touch a", never("a"))
    assert (judgement.verdict, takes_in(tmp_path)) == ("violated", ["."])
    assert "no control" in judgement.reason


def test_a_control_whose_set_up_fault_lapsed_confirms_nothing(attempt):
    setup = "{fault: shell, run: touch s, landed: test -e s, undo: rm s, setup: true}"
    cause = "{shell: touch s, control: false}"
    judgement = attempt(setup, FAULT, "shell: rm s", cause, never("broken"))
    assert judgement.verdict == "inconclusive"
    assert "the control is unsound" in judgement.reason


@pytest.mark.parametrize(
    "restore", [1, 2, 3, 4, 5], ids=["trial", "control", "snapshot", "again", "its-control"]
)
def test_a_lab_that_fails_in_any_take_leaves_no_verdict(attempt, restore):
    judgement = attempt("shell: touch a", FAULT, never("broken"), lab=FakeLab(doomed=[restore]))
    assert (judgement.verdict, judgement.outcome) == ("inconclusive", "error")
    assert "the VM did not start" in judgement.reason


def test_a_lab_that_is_lost_as_recording_begins_leaves_no_thread(attempt, monkeypatch):
    def lose_it(*_):
        raise LabError("the node stopped answering")

    monkeypatch.setattr(FakeCluster, "sample", lose_it)
    before = set(threading.enumerate())
    assert "the node stopped answering" in attempt(FAULT, never("broken")).reason
    for thread in set(threading.enumerate()) - before:
        thread.join(timeout=10)
        assert not thread.is_alive()
