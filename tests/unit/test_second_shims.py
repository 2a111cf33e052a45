"""In `second-shim`, the writer got two shims, and so lost its sandbox to a harmless refresh."""

import pytest
from recordings import NAMES, altered, recorded, without

from kubefault.judge.history import Checked, Entry, FaultBegan, History, ProcessesSeen
from kubefault.judge.second_shims import second_shim_before_any_fault
from kubefault.run.attempt import Attempt
from kubefault.run.plan import Plan

FLAWED = recorded("second-shim")


def attempt_with(history, folder):
    attempt = Attempt(lambda: None, Plan(), folder)
    attempt.first.history = History(history.of(Entry))
    return attempt


@pytest.mark.parametrize("name", NAMES)
def test_only_the_flawed_run_has_one(name):
    assert bool(second_shim_before_any_fault(recorded(name))) == (name == "second-shim")


@pytest.mark.parametrize("end", [lambda attempt: attempt.conclude(1), Attempt.screen])
def test_its_violation_is_a_failure_of_the_lab(end, tmp_path):
    attempt = attempt_with(FLAWED, tmp_path)
    judgement = end(attempt)
    assert (judgement.verdict, attempt.lost_its_lab, judgement.control) == (
        "inconclusive",
        True,
        None,
    )
    assert "a second shim (pid 1480)" in judgement.reason


def test_a_harmless_one_spoils_no_pass(tmp_path):
    attempt = attempt_with(altered(FLAWED, Checked, to={"verdict": "held"}), tmp_path)
    assert (attempt.conclude(1).outcome, attempt.lost_its_lab) == ("passed", False)


def test_one_that_a_fault_may_have_caused_is_no_excuse():
    assert second_shim_before_any_fault(altered(FLAWED, FaultBegan, to={"at": 20})) is None


def test_one_that_came_with_the_snapshot_is_no_excuse():
    assert second_shim_before_any_fault(without(FLAWED, ProcessesSeen, processes=[])) is None
