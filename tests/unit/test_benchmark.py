"""The benchmark's arithmetic, on recorded histories. Nothing here is timed."""

import pytest
from recordings import altered, pick, recorded

from benchmark.figures import Figure
from benchmark.main_job import seconds_of_repeated_set_up
from benchmark.sweep_rate import trials_an_hour
from kubefault.judge.history import Began, StepBegan, StepEnded
from kubefault.report.stored import StoredTest

TRIAL, CONTROL = recorded("duplicates"), recorded("duplicates-control")


def test_a_control_repeats_the_steps_before_the_fault_and_no_others():
    first_idle = next(began for began in CONTROL.of(StepBegan) if "idle" in began.step)
    [start] = pick(CONTROL, StepBegan, index=0)
    [end] = pick(CONTROL, StepEnded, index=first_idle.index - 1)
    assert seconds_of_repeated_set_up([TRIAL, CONTROL]) == pytest.approx(end.at - start.at, abs=0.1)


def test_the_same_steps_on_a_lab_with_other_settings_are_no_repeat():
    elsewhere = altered(CONTROL, Began, to={"settings": {"kubelet_flags": ["--v=2"]}})
    assert seconds_of_repeated_set_up([TRIAL, elsewhere]) == 0


def test_only_a_trial_whose_faults_landed_counts_towards_the_rate():
    landed, missed = {"landed": True}, {"landed": False}
    tests = [StoredTest(None, {"faults": faults}) for faults in ([landed], [landed, missed], [])]
    lost = StoredTest(None, {"faults": [landed]}, retried=True)
    assert trials_an_hour([*tests, lost], seconds=120) == 30


@pytest.mark.parametrize(("measured", "word"), [(3, "0.250, met"), (3.1, "0.250, **missed**")])
def test_a_row_says_whether_its_target_is_met(measured, word):
    assert word in Figure("A trial", measured, 12, "s", "by hand", 1 / 4).row
