"""Verdicts, on real histories and on copies in which one thing went differently.

In `duplicates`, two snap refreshes (steps 3 and 4) and a restart (5) make four checks fail.
`no-duplicates` is the same scenario on a snap that does not have the bug.
In `kill-loop`, the fault lasts until it is undone, and is proven only by a later denial.
"""

import pytest
from recordings import adding, altered, recorded, until, without

from kubefault.judge.history import Checked, FaultBegan, FaultReport, KnownBug, Trouble
from kubefault.judge.verdict import at_best, judge, needs_control
from kubefault.lab.spec import LabSpec
from kubefault.run.results import Identity, result_of

BROKEN = recorded("duplicates")
CONTROL = recorded("duplicates-control")
SOUND = recorded("no-duplicates")
(BUG,) = BROKEN.of(KnownBug)
LOOP = recorded("kill-loop")
LOOP_CONTROL = recorded("kill-loop-control")
NO_LOOP = altered(without(LOOP, KnownBug), Checked, to={"verdict": "held"})


def assert_judged(judgement, verdict, outcome, words):
    assert (judgement.verdict, judgement.outcome) == (verdict, outcome)
    assert words in judgement.reason


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("duplicates", "one-writer: 2 copies of pod/writer"),
        (
            "cpuset",
            "undisturbed: pod/web had pids 1728, 1777, then pid 1728",
        ),
        ("kill-loop", "cleaned-up: pod/web is still Terminating"),
    ],
)
def test_the_declared_checks_failing_with_the_signature_is_a_reproduction(name, evidence):
    judgement = judge(recorded(name), recorded(f"{name}-control"))
    assert_judged(judgement, "violated", "reproduced", evidence)
    assert judgement.control == "held"


def test_checks_that_hold_under_proven_faults_pass():
    assert_judged(judge(SOUND), "held", "passed", "1 copy of pod/writer")


def test_only_a_violation_needs_a_control():
    assert (needs_control(BROKEN), needs_control(SOUND)) == (True, False)


def test_with_only_setup_faults_a_violation_stands_without_a_control():
    history = altered(BROKEN, FaultBegan, to={"setup": True})
    assert not needs_control(history)
    assert_judged(judge(history), "violated", "reproduced", "2 copies")


def test_a_violation_that_nobody_declared_fails_and_names_every_check():
    judgement = judge(without(BROKEN, KnownBug), CONTROL)
    assert_judged(judgement, "violated", "failed", "same-processes, port-is-free, no-leftovers")


def test_the_right_checks_without_the_signature_fail():
    history = altered(BROKEN, KnownBug, to={"shown": False})
    assert_judged(judge(history, CONTROL), "violated", "failed", "not the known bug's signature")


def test_a_known_bug_need_not_have_a_signature():
    history = altered(BROKEN, KnownBug, to={"shown": None})
    assert judge(history, CONTROL).outcome == "reproduced"


@pytest.mark.parametrize("checks", [BUG.checks[:-1], [*BUG.checks, "other"]], ids=["fewer", "more"])
def test_another_set_of_checks_than_the_declared_one_fails(checks):
    history = altered(BROKEN, KnownBug, to={"checks": checks})
    assert_judged(judge(history, CONTROL), "violated", "failed", "but the known bug fails")


def test_one_matching_clause_among_several_is_enough():
    history = adding(BROKEN, BUG.model_copy(update={"at": 0, "checks": ["one-writer"]}))
    assert judge(history, CONTROL).outcome == "reproduced"


def test_a_declared_bug_that_does_not_appear_fails():
    assert_judged(judge(adding(SOUND, BUG)), "held", "failed", "no longer reproduces")


@pytest.mark.parametrize(("history", "outcome"), [(SOUND, "passed"), (BROKEN, "reproduced")])
def test_a_race_may_go_either_way(history, outcome):
    race = altered(adding(history, BUG), KnownBug, to={"sometimes": True})
    assert judge(race, CONTROL).outcome == outcome


@pytest.mark.parametrize("history", [SOUND, BROKEN], ids=["held", "violated"])
def test_a_fault_that_did_not_land_allows_no_verdict(history):
    missed = altered(history, FaultReport, index=4, to={"state": "missed"})
    assert_judged(judge(missed, CONTROL), "inconclusive", "error", "snap-refresh is unproven")
    assert not needs_control(missed)
    silent = without(history, FaultReport, index=5)
    assert_judged(judge(silent, CONTROL), "inconclusive", "error", "unproven: cut short")


@pytest.mark.parametrize("history", [NO_LOOP, LOOP], ids=["held", "violated"])
def test_a_fault_whose_witness_is_missing_allows_no_verdict(history):
    unseen = altered(history, FaultReport, state="witnessed", to={"state": "missed"})
    assert_judged(judge(unseen, LOOP_CONTROL), "inconclusive", "error", "deny-signals is unproven")


def test_a_fault_that_lapsed_does_not_make_a_pass():
    assert judge(NO_LOOP).outcome == "passed"
    lapsed = altered(NO_LOOP, FaultReport, state="note", to={"state": "lapsed"})
    assert_judged(judge(lapsed), "inconclusive", "error", "deny-signals is unproven")


def test_a_fault_that_lapsed_is_not_blamed_for_a_violation():
    lapsed = altered(LOOP, FaultReport, state="note", to={"state": "lapsed"})
    assert_judged(judge(lapsed, LOOP_CONTROL), "inconclusive", "error", "deny-signals is unproven")


def test_a_check_that_failed_before_any_fault_is_not_blamed_on_one():
    early = altered(LOOP, Checked, to={"at": 1})
    assert_judged(judge(early, LOOP_CONTROL), "inconclusive", "error", "before any fault")


def test_a_failed_undo_spoils_a_pass_and_a_reproduction():
    held, violated = (
        altered(history, FaultReport, state="undone", to={"state": "undo-failed"})
        for history in (NO_LOOP, LOOP)
    )
    assert_judged(judge(held), "inconclusive", "error", "was not undone")
    assert_judged(judge(violated, LOOP_CONTROL), "violated", "failed", "was not undone")


@pytest.mark.parametrize(
    ("control", "words"),
    [
        (None, "the control did not run"),
        (altered(CONTROL, Checked, to={"verdict": "violated"}), "fails in the control too"),
        (altered(CONTROL, Checked, to={"verdict": "unknown"}), "is unknown in the control"),
        (until(CONTROL, 100), "did not get as far as one-writer: the trial was cut short"),
    ],
    ids=["absent", "violated", "unknown", "cut-short"],
)
def test_a_violation_counts_only_if_the_control_holds(control, words):
    assert_judged(judge(BROKEN, control), "inconclusive", "error", words)


def test_one_check_failing_in_the_control_too_spoils_the_reproduction():
    control = altered(CONTROL, Checked, name="port-is-free", to={"verdict": "violated"})
    assert_judged(judge(BROKEN, control), "violated", "failed", "port-is-free fails in the control")


def test_an_unknown_check_is_not_a_pass():
    history = altered(SOUND, Checked, name="port-is-free", to={"verdict": "unknown"})
    assert_judged(judge(history), "inconclusive", "error", "port-is-free is unknown")


def test_a_violation_outranks_an_unknown_check():
    history = altered(BROKEN, Checked, name="port-is-free", to={"verdict": "unknown"})
    assert_judged(judge(history, CONTROL), "violated", "failed", "2 copies")


def test_the_first_trouble_is_given_as_the_cause():
    history = adding(
        until(SOUND, 100),
        Trouble(at=101, source="lab", message="the cause"),
        Trouble(at=102, source="step", message="a consequence"),
    )
    assert_judged(judge(history), "inconclusive", "error", "the cause")


def test_the_summary_entry_says_what_really_ran_and_what_was_left():
    identity = Identity("refresh", "revision", LabSpec(distro="labsnap", kubernetes="1.32"))
    result = result_of(identity, BROKEN, judge(BROKEN, CONTROL))
    assert result["id"] == "refresh[revision,labsnap,debian-13,1.32]"
    assert (result["lab"]["kubernetes"], result["lab"]["runtime"]) == ("1.32.3", "1.7.24")
    assert result["checks"] == dict.fromkeys(BUG.checks, "violated")
    assert result["faults"][-1] == {"name": "restart-service", "landed": True, "undone": None}
    port = {"kind": "port", "node": "node1", "what": "tcp *:8080", "pod": "server"}
    assert port in result["leftovers"]


def before_the_undo(history):
    return until(history, history.of(Checked)[-1].at)


def test_a_trial_that_may_yet_reproduce_is_not_given_up_on():
    unfinished = adding(before_the_undo(LOOP), *LOOP.of(KnownBug))
    assert not judge(unfinished).is_green
    assert at_best(unfinished).outcome == "reproduced"


def test_no_undo_and_no_control_could_save_a_violation_that_nobody_declared():
    assert at_best(before_the_undo(LOOP)).outcome == "failed"


def test_an_undo_that_has_failed_is_not_hoped_away():
    failed = altered(NO_LOOP, FaultReport, state="undone", to={"state": "undo-failed"})
    assert at_best(NO_LOOP).is_green
    assert "was not undone" in at_best(failed).reason
