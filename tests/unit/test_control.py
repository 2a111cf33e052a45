"""Which steps the control runs. Here, step number N took N + 1 seconds."""

import yaml
from pydantic import TypeAdapter

from kubefault.judge.history import History, KnownBug, StepBegan, StepEnded
from kubefault.run.control import Control, as_far_as_needed
from kubefault.scenario.implicit_steps import IdleStep
from kubefault.scenario.steps import Step

POD = "pod: {name: web}"
FAULT = "{fault: unload-profile, profile: web}"
SETUP = "{fault: remove-controller, level: root, setup: true}"
CHECK = "{check: broken, always: {same_containers: web}, for: 5s}"


def step(text):
    return TypeAdapter(Step).validate_python(yaml.safe_load(text))


def idle(seconds, instead_of):
    return IdleStep(idle=seconds, instead_of=instead_of)


def control_of(*texts, signature_at=None):
    steps, history = list(map(step, texts)), History()
    for index, each in enumerate(steps):
        history.add(StepBegan(at=100 * index, index=index, step=each.plain()))
        history.add(StepEnded(at=101 * index + 1, index=index))
    history.add(KnownBug(at=900, checks=[], sometimes=False, shown=None, seen_at=signature_at))
    control = Control(steps, history, keeps_pace=False)
    needed = as_far_as_needed(steps, history, {"broken"})
    return [control.next_step(each, History()) for each in needed]


def test_the_control_idles_for_as_long_as_the_fault_and_its_undo_took():
    control = control_of(POD, FAULT, "undo: all", CHECK)
    assert control == [step(POD), idle(2, "fault"), idle(3, "step"), step(CHECK)]


def test_the_control_ends_with_the_last_violated_check():
    other = "{check: %s, always: {shell: w}, for: 1s}"
    control = control_of(FAULT, other % "before", CHECK, other % "after", POD)
    assert control[1:] == [step(other % "before"), step(CHECK)]


def test_it_goes_on_to_where_the_trial_showed_the_signature():
    control = control_of(FAULT, CHECK, POD, "shell: sync", signature_at=201)
    assert control[1:] == [step(CHECK), step(POD)]


def test_a_setup_fault_and_its_undo_stay():
    control = control_of(SETUP, FAULT, "undo: unload-profile", "undo: all", CHECK)
    assert control[:-1] == [step(SETUP), idle(2, "fault"), idle(3, "step"), step("undo: all")]


def test_a_step_can_be_left_out():
    control = control_of(FAULT, "{shell: sync, control: false}", CHECK)
    assert control == [idle(1, "fault"), idle(2, "cause"), step(CHECK)]


def test_a_check_with_a_control_condition_must_reach_that_instead():
    check = "{check: broken, always: {gone: web}, for: 5s, since: step, control: {object: web}}"
    instead = "{check: broken, eventually: {object: web}, within: 5s, since: step}"
    assert control_of(FAULT, check)[-1] == step(instead)
