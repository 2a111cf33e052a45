"""Which steps the control runs. Here, step number N took N + 1 seconds."""

import yaml
from pydantic import TypeAdapter

from kubefault.judge.history import Checked, History, StepBegan, StepEnded, Window
from kubefault.run.control import control_steps
from kubefault.scenario.steps import IdleStep, Step

POD = "pod: {name: web}"
FAULT = "{fault: unload-profile, profile: web}"
SETUP = "{fault: remove-controller, level: root, setup: true}"
CHECK = "{check: broken, always: {same_containers: web}, for: 5s}"


def step(text):
    return TypeAdapter(Step).validate_python(yaml.safe_load(text))


def control_of(*texts):
    steps, history = list(map(step, texts)), History()
    window = Window(opened=0, reached=0, until=0, baseline=0)
    for index, each in enumerate(steps):
        history.add(StepBegan(at=100 * index, index=index, step=each.plain()))
        history.add(StepEnded(at=101 * index + 1, index=index))
    history.add(Checked(at=0, name="broken", verdict="violated", evidence="", window=window))
    return control_steps(steps, history)


def test_the_control_idles_for_as_long_as_the_fault_and_its_undo_took():
    control = control_of(POD, FAULT, "undo: all", CHECK)
    assert control == [step(POD), IdleStep(idle=2), IdleStep(idle=3), step(CHECK)]


def test_the_control_ends_with_the_last_violated_check():
    other = "{check: %s, always: {shell: w}, for: 1s}"
    control = control_of(FAULT, other % "before", CHECK, other % "after", POD)
    assert control[1:] == [step(other % "before"), step(CHECK)]


def test_a_setup_fault_and_its_undo_stay():
    control = control_of(SETUP, FAULT, "undo: unload-profile", "undo: all", CHECK)
    assert control[:-1] == [step(SETUP), IdleStep(idle=2), IdleStep(idle=3), step("undo: all")]


def test_a_step_can_be_left_out():
    control = control_of(FAULT, "{shell: sync, control: false}", CHECK)
    assert control == [IdleStep(idle=1), step(CHECK)]


def test_a_check_with_a_control_condition_must_reach_that_instead():
    check = "{check: broken, always: {gone: web}, for: 5s, since: step, control: {object: web}}"
    instead = "{check: broken, eventually: {object: web}, within: 5s, since: step}"
    assert control_of(FAULT, check)[-1] == step(instead)
