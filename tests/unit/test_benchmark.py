"""The benchmark's arithmetic and its exit status. Nothing here is timed."""

import pytest

from benchmark.edited_test import scenario
from benchmark.figures import CannotMeasure, Figure, report
from benchmark.sweep_rate import trials_an_hour
from kubefault.report.stored import StoredTest

MISSED = Figure("A trial", 6, 12, "s", "by hand", 0.25)


def test_only_a_trial_whose_faults_landed_counts_towards_the_rate():
    landed, missed = {"landed": True}, {"landed": False}
    tests = [StoredTest(None, {"faults": faults}) for faults in ([landed], [landed, missed], [])]
    lost = StoredTest(None, {"faults": [landed]}, retried=True)
    assert trials_an_hour([*tests, lost], seconds=120) == 30


@pytest.mark.parametrize(
    ("measured", "at_least", "words"),
    [
        (3, False, "at most 0.25, met"),
        (3.1, False, "at most 0.25, **missed**"),
        (3.1, True, "at least 0.25, met"),
        (2.9, True, "at least 0.25, **missed**"),
    ],
)
def test_a_row_says_whether_its_aim_is_met(measured, at_least, words):
    assert words in Figure("A trial", measured, 12, "s", "by hand", 0.25, at_least).row


def test_a_missed_aim_is_shown_and_fails_nothing(capsys):
    assert report({"slow": lambda: [MISSED]}) == 0
    assert MISSED.row in capsys.readouterr().out


@pytest.mark.parametrize("kind", [CannotMeasure, OSError])
def test_a_part_that_cannot_measure_fails_the_run_after_the_others(capsys, kind):
    def broken():
        raise kind("no VM")

    assert report({"broken": broken, "slow": lambda: [MISSED]}) == 1
    assert f"{MISSED.row}\n`broken` could not measure: no VM" in capsys.readouterr().out


def test_the_edit_changes_only_the_check(load_text):
    [first], [second] = (load_text(scenario("1", pod)).values() for pod in ("db", "client"))
    assert first.steps[:-1] == second.steps[:-1]
    assert first.steps[-1].condition != second.steps[-1].condition
