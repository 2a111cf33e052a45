"""Where snapshots are taken, and which trials may use them. tests/lab takes real ones."""

from dataclasses import replace

import pytest
from recordings import recorded

from kubefault.host.bundled import SCENARIOS
from kubefault.host.cache import cached, discard
from kubefault.judge.history import Entry, History
from kubefault.run.checkpoints import ends_worth_saving
from kubefault.run.plan import Checkpoint, Plan
from kubefault.scenario.loader import load
from kubefault.scenario.model import Scenario
from kubefault.search.draft import Draft

REFRESH = Draft.of(load(SCENARIOS / "refresh/refresh-duplicates-pods.yaml")["revision"])
SYSCTL = {"fault": "set-sysctl", "key": "vm.swappiness", "value": "1"}


def scenario_of(draft):
    return Scenario.model_validate(draft.data)


def plan_of(draft):
    scenario = scenario_of(draft)
    return Plan(scenario.steps, scenario.reproduces)


def ends(draft, seconds, earlier=None, done=0):
    timed = [(step, seconds) for step in scenario_of(earlier or draft).steps]
    return list(ends_worth_saving(scenario_of(draft).steps, timed, done))


@pytest.mark.parametrize(
    ("seconds", "done", "expected"),
    [(60, 0, [1, 2, 3, 4, 5, 6, 7]), (11, 0, [3, 6]), (11, 2, [5]), (1, 0, [])],
)
def test_slow_steps_are_saved_up_to_the_first_check(seconds, done, expected):
    assert ends(REFRESH, seconds, done=done) == expected


def test_only_steps_that_the_trial_before_had_are_saved():
    assert ends(REFRESH.without([2]), 60, earlier=REFRESH) == [1, 2]


def test_a_node_is_not_saved_while_a_fault_lasts():
    draft = REFRESH.with_step(1, SYSCTL).with_step(3, {"undo": "set-sysctl"})
    assert ends(draft, 60) == [1, 4, 5, 6, 7]


def test_a_snapshot_serves_scenarios_that_begin_with_its_steps_and_ask_no_more():
    watched = REFRESH.up_to(["one-writer"])
    saved = plan_of(watched)
    checkpoint = Checkpoint(None, saved.steps[:4], watched=saved.conditions)
    assert checkpoint.leads_to(plan_of(watched.without([4])))
    assert checkpoint.leads_to(plan_of(replace(watched, reproduces=[])))
    assert not checkpoint.leads_to(plan_of(watched.without([2])))
    assert not checkpoint.leads_to(plan_of(REFRESH))


def test_a_history_goes_on_where_it_stopped(tmp_path):
    past = recorded("duplicates-control").of(Entry)
    history = History.continuing(past, tmp_path / "history.jsonl")
    assert history.now() >= past[-1].at > 60
    assert History.load(tmp_path / "history.jsonl").of(Entry) == past


def test_a_discarded_snapshot_leaves_nothing_in_the_cache(cache):
    discard(cached("steps", ["1"], lambda folder: (folder / "ram").write_text("x")))
    assert list(cache.iterdir()) == []
