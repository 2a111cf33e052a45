"""Python tests on the fake lab. The control has all that they do but the fault."""

import time
from functools import cache, partial
from itertools import count, product
from pathlib import Path

import pytest
from fake_lab import DELAY, FakeLab, leave_out_the_guest, takes_in

from kubefault.faults.shell import Shell
from kubefault.judge.history import History, StepBegan
from kubefault.node.host import testinfra_host as host_of
from kubefault.run.attempt import Attempt
from kubefault.run.functions import Function
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.python import Lab

FAULT = Shell(run="touch broken", landed="test -e broken", undo="rm broken")


def never(lab, file):
    lab.check("c", never={"shell": f"test -e {file}"}, seconds=0.01)


def exists(host, file):
    return host.run(f"test -e {file}").rc == 0


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    leave_out_the_guest(monkeypatch)

    def conclude(body, coins="T", pairs=1, fixture=lambda lab: None):
        fake = FakeLab(coins)
        attempt = Attempt(lambda: Checkpoint(fake.snapshot), Plan(), tmp_path)
        lab = Lab(lambda: attempt.take, tmp_path)
        host = host_of(cache(lab.node))
        fixture(lab)
        before = list(attempt.first.steps)
        kinds = (pytest.fail.Exception,), (pytest.skip.Exception,)
        attempt.run(Function(partial(body, lab, host), Path(__file__), before, *kinds))
        judgement = attempt.conclude(pairs)
        assert all(cluster.is_closed for cluster in fake.clusters)
        assert all(snapshot.is_discarded for snapshot in fake.later_snapshots)
        return judgement

    return conclude


def lab_check(lab, host, file):
    never(lab, file)


def plain_assert(lab, host, file):
    assert not exists(host, file)


def explicit_failure(lab, host, file):
    if exists(host, file):
        pytest.fail(f"there is {file}")


either_way = pytest.mark.parametrize("deny", [lab_check, plain_assert])


def test_a_passing_test_runs_once_with_its_commands_on_record(attempt, tmp_path):
    def body(lab, host):
        lab.inject(FAULT)
        assert exists(host, "broken")

    assert (attempt(body).outcome, takes_in(tmp_path)) == ("passed", ["."])
    steps = History.load(tmp_path / "history.jsonl").of(StepBegan)
    assert steps[-1].step["command"] == "test -e broken"


@pytest.mark.parametrize("deny", [lab_check, plain_assert, explicit_failure])
def test_what_the_fault_brings_about_is_blamed_on_it(attempt, deny):
    def body(lab, host):
        host.run("touch a")
        lab.inject(FAULT)
        deny(lab, host, "broken")

    judgement = attempt(body)
    assert (judgement.verdict, judgement.control) == ("violated", "held")
    assert [str(counts) for counts in judgement.counts.values()] == [
        "violated in 2 of 2 with the fault, 0 of 2 without"
    ]


@either_way
def test_what_a_command_brings_about_is_not(attempt, deny):
    def body(lab, host):
        lab.node().run("touch mine")
        lab.inject(FAULT)
        deny(lab, host, "mine")

    assert "fails in the control too" in attempt(body).reason


@either_way
def test_nor_a_file_that_the_test_writes(attempt, deny):
    def body(lab, host):
        lab.inject(FAULT)
        lab.node().write("mine", "text")
        deny(lab, host, "mine")

    assert "fails in the control too" in attempt(body).reason


@either_way
def test_nor_what_a_fixture_does(attempt, deny):
    def body(lab, host):
        lab.inject(FAULT)
        deny(lab, host, "mine")

    judgement = attempt(body, fixture=lambda lab: lab.shell("touch mine"))
    assert "fails in the control too" in judgement.reason


@either_way
@pytest.mark.parametrize("pauses", ["before", "after"])
def test_nor_what_comes_with_time(attempt, deny, pauses):
    def body(lab, host):
        lab.shell("later late")
        time.sleep(DELAY * (pauses == "before"))
        lab.inject(FAULT)
        time.sleep(DELAY * (pauses == "after"))
        deny(lab, host, "late")

    assert "fails in the control too" in attempt(body).reason


@either_way
@pytest.mark.parametrize("coins", ["H" + "".join(rest) for rest in product("HT", repeat=2)])
def test_nor_a_coin_in_the_set_up(attempt, deny, coins):
    def body(lab, host):
        host.run("toss")
        lab.inject(FAULT)
        deny(lab, host, "heads")

    assert attempt(body, coins + "T").verdict == "inconclusive"


def test_an_assert_before_the_fault_needs_no_control(attempt, tmp_path):
    def body(lab, host):
        assert exists(host, "a")
        lab.inject(FAULT)

    judgement = attempt(body)
    assert (judgement.verdict, takes_in(tmp_path)) == ("violated", ["."])
    assert "no control" in judgement.reason


def test_a_control_that_fails_a_later_assert_has_passed_the_first(attempt):
    def body(lab, host):
        lab.inject(FAULT)
        assert not exists(host, "broken")
        assert exists(host, "absent")

    assert attempt(body).verdict == "violated"


def test_one_that_fails_an_earlier_assert_has_not(attempt):
    def body(lab, host):
        lab.inject(FAULT)
        assert exists(host, "broken")
        assert exists(host, "absent")

    judgement = attempt(body)
    assert judgement.verdict == "inconclusive"
    assert "the control did not get as far as assert at" in judgement.reason


@pytest.mark.parametrize("clean_up", ["step", "assert"])
def test_nor_one_whose_clean_up_fails_on_the_way_out(attempt, clean_up):
    def body(lab, host):
        lab.inject(FAULT)
        try:
            assert exists(host, "absent")
        finally:
            if clean_up == "step":
                lab.shell("test -e broken")
            else:
                assert exists(host, "broken")

    judgement = attempt(body)
    assert judgement.verdict == "inconclusive"
    assert "the control did not get as far as assert at" in judgement.reason


def test_nor_one_that_fails_the_same_line_of_a_helper_later(attempt):
    """It cannot be told from the same failure, so nothing is blamed."""

    def body(lab, host):
        lab.inject(FAULT)
        plain_assert(lab, host, "broken")
        host.run("touch a")
        plain_assert(lab, host, "a")

    assert attempt(body).verdict == "inconclusive"


def test_a_mistake_in_the_test_is_no_violation(attempt, tmp_path):
    def body(lab, host):
        lab.inject(FAULT)
        raise KeyError("typo")

    judgement = attempt(body)
    assert (judgement.verdict, takes_in(tmp_path)) == ("inconclusive", ["."])
    assert "the test raised KeyError" in judgement.reason


@pytest.mark.parametrize(
    ("deny", "pairs", "verdict"),
    [(lab_check, 1, "violated"), (plain_assert, 1, "inconclusive"), (plain_assert, 0, "violated")],
)
def test_one_that_begins_differently_each_time_is_confirmed_only_if_it_can_be_replayed(
    attempt, deny, pairs, verdict
):
    names = count()

    def body(lab, host):
        lab.shell(f"touch {next(names)}")
        lab.inject(FAULT)
        deny(lab, host, "broken")

    judgement = attempt(body, pairs=pairs)
    assert judgement.verdict == verdict
    assert ("does not begin the same way" in judgement.reason) == (verdict == "inconclusive")
