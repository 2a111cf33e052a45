"""When a violation is blamed on the fault, and how repeats pool their evidence.

In `kill-loop`, two checks are violated. `LOOP` declares that as a known bug, and `BROKEN` does not.
"""

import pytest
from recordings import adding, altered, recorded, without

from kubefault.judge.blame import Pair
from kubefault.judge.history import (
    Checked,
    FaultBegan,
    FaultReport,
    KnownBug,
    StepBegan,
    Trouble,
)
from kubefault.judge.verdict import judge, needs_control, suspects
from kubefault.lab.spec import LabSpec
from kubefault.report.pooling import pooled
from kubefault.run.results import Identity, result_of

LOOP, CONTROL = recorded("kill-loop"), recorded("kill-loop-control")
(BUG,) = LOOP.of(KnownBug)
BROKEN = without(LOOP, KnownBug)
SOUND = altered(BROKEN, Checked, to={"verdict": "held"})
BAD_CONTROL = altered(CONTROL, Checked, to={"verdict": "violated"})
LOST = Trouble(at=1, source="lab", message="the VM died")

RECURS, HOLDS = Pair(BROKEN, CONTROL), Pair(SOUND, CONTROL)
BOTH_FAIL = Pair(BROKEN, BAD_CONTROL)


@pytest.mark.parametrize(
    ("further", "verdict", "words"),
    [
        ([], "violated", "still Terminating"),
        ([RECURS], "violated", "still Terminating"),
        ([HOLDS, RECURS], "violated", "still Terminating"),
        ([HOLDS], "inconclusive", "did not recur (violated in 1 of 2 with the fault, 0 of 2 with"),
        ([RECURS, BOTH_FAIL], "inconclusive", "fails without the fault too"),
        ([Pair(SOUND, BAD_CONTROL)], "inconclusive", "fails without the fault too"),
        ([Pair(BROKEN)], "inconclusive", "the control did not run"),
        ([Pair(BROKEN, adding(CONTROL, LOST))], "inconclusive", "unsound: the VM died"),
        ([Pair(adding(BROKEN, LOST), CONTROL)], "inconclusive", "could not be confirmed"),
    ],
)
def test_a_new_violation_is_blamed_once_a_further_pair_agrees(further, verdict, words):
    judgement = judge(BROKEN, CONTROL, further)
    assert (judgement.verdict, judgement.is_green) == (verdict, False)
    assert words in judgement.reason


def test_only_what_no_known_bug_declares_is_to_be_confirmed():
    assert {check.name for check in suspects(BROKEN, CONTROL)} == set(BUG.checks)
    assert suspects(LOOP, CONTROL) == suspects(BROKEN, BAD_CONTROL) == []


def test_a_control_whose_lab_failed_confirms_nothing():
    judgement = judge(LOOP, adding(CONTROL, LOST))
    assert (judgement.verdict, judgement.outcome) == ("inconclusive", "error")
    assert "the control is unsound" in judgement.reason


@pytest.mark.parametrize(("shown", "outcome"), [(True, "failed"), (False, "reproduced")])
def test_green_needs_a_signature_that_the_control_does_not_show(shown, outcome):
    assert judge(LOOP, adding(CONTROL, BUG.model_copy(update={"shown": shown}))).outcome == outcome


def test_green_needs_every_check_known():
    other = LOOP.of(Checked)[0].model_copy(update={"name": "other", "verdict": "unknown"})
    judgement = judge(adding(LOOP, other), CONTROL)
    assert (judgement.verdict, judgement.outcome) == ("violated", "failed")
    assert "other is unknown" in judgement.reason


def test_an_ordinary_step_that_is_the_cause_needs_a_control_too():
    faultless = without(without(BROKEN, FaultBegan), FaultReport)
    assert not needs_control(faultless)
    assert "no control" in judge(faultless).reason
    caused = altered(faultless, StepBegan, index=1, to={"role": "cause"})
    assert needs_control(caused)
    assert judge(caused).verdict == "inconclusive"
    assert judge(caused, CONTROL).verdict == "violated"


def result(first, *further, name="loop", source=""):
    identity = Identity(name, None, LabSpec(), source=source)
    return result_of(identity, first.trial, judge(first.trial, first.control, further))


def verdicts(*results):
    return [each["verdict"] for each in pooled(results)]


def test_a_control_that_fails_in_one_repeat_clears_the_fault_in_all():
    first, _ = pooled([result(RECURS, RECURS), result(BOTH_FAIL)])
    assert (first["verdict"], first["alone"]["verdict"]) == ("inconclusive", "violated")
    assert "violated in 3 of 3 with the fault, 1 of 3 without" in first["reason"]


def test_one_repeat_confirms_what_did_not_recur_in_another():
    repeats = result(RECURS, HOLDS), result(RECURS, RECURS), result(Pair(SOUND))
    assert verdicts(*repeats) == ["violated", "violated", "held"]


def test_no_repeat_makes_another_green():
    unsound = result(Pair(LOOP, adding(CONTROL, LOST)))
    assert pooled([unsound, result(Pair(LOOP, CONTROL))])[0]["outcome"] == "error"


@pytest.mark.parametrize("other", [{"name": "other"}, {"source": "elsewhere/loop.yaml"}])
def test_another_test_is_no_repeat(other):
    assert verdicts(result(RECURS, RECURS), result(BOTH_FAIL, **other))[0] == "violated"


def test_pooling_as_results_arrive_is_pooling_them_at_once():
    early, late = [result(RECURS, HOLDS), result(RECURS, RECURS)], result(BOTH_FAIL)
    assert pooled([*pooled(early), late]) == pooled([*early, late])
    assert verdicts(*early, late) == ["inconclusive"] * 3
