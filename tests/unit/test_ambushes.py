"""Faults with `when`, on the fake lab. A test's `reach` stands for a process's getting there."""

import threading
import time
from collections import Counter

import pytest
import yaml
from fake_lab import FakeCluster, FakeLab, leave_out_the_guest

from kubefault.judge import history as h
from kubefault.judge.conditions import Struck
from kubefault.judge.following import Question
from kubefault.judge.inquiry import Inquiry
from kubefault.judge.proofs import faults_of
from kubefault.node.channel import Completed
from kubefault.run.attempt import Attempt
from kubefault.run.plan import Checkpoint, Plan
from kubefault.scenario.model import Scenario

WHEN = {"enters": "main.start", "process": "runtime"}
FAULT = {"fault": "shell", "run": "touch broken", "landed": "test -e broken", "undo": "rm broken"}
TRAP = FAULT | {"name": "t", "when": WHEN}
FREEZE = {"fault": "freeze-process", "process": "runtime", "name": "t", "when": WHEN}
REACH, STRUCK = {"shell": "reach"}, {"wait": {"struck": "t"}, "within": 30}
HOLDS = {"check": "c", "never": {"shell": "test -e other"}, "for": "10ms"}
BREAKS = HOLDS | {"never": {"shell": "test -e broken"}}


class TrappedCluster(FakeCluster):
    """It plays the phases of a trap and of a signal, but for those in the lab's `answers`."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.counts, self.over = Counter(), threading.Event()

    def run(self, script, seconds, env):
        phase = script.removesuffix("exit\n").split()[-1]
        self.counts[phase] += 1
        if phase == "reach":
            self.over.set()
        if "TRAP" not in env and "SIGNAL" not in env:
            if "broken" in self.files and phase == "broken" and "STATE" in env:
                time.sleep(self._lab.proof_takes)
            return super().run(script, seconds, env)
        return self._lab.answers.get(phase, self._answer)(phase, env)

    def _answer(self, phase, env):
        match phase:
            case "await":
                assert self.over.wait(60)
                is_reached = self.counts["reach"]
                return Completed(0, "42\n", "") if is_reached else Completed(1, "no hit", "")
            case "disarm":
                self.over.set()
            case "inject":
                self.files[f"signalled-{env['HELD_PID']}"] = 0
            case "landed":
                return Completed(int(self.counts["inject"] == self.counts["undo"]), "", "")
        return Completed(0, "", "")


@pytest.fixture
def lab(monkeypatch):
    leave_out_the_guest(monkeypatch)
    monkeypatch.setattr("fake_lab.FakeCluster", TrappedCluster)
    lab = FakeLab()
    lab.answers, lab.proof_takes = {}, 0
    return lab


@pytest.fixture
def conclude(lab, tmp_path):
    """The judgement. The lab then has the trial's history, and the control's if one ran."""

    def run(*steps, **keys):
        scenario = Scenario.model_validate({"summary": "s", "steps": list(steps), **keys})
        plan = Plan(scenario.steps, scenario.reproduces)
        attempt = Attempt(lambda: Checkpoint(lab.snapshot), plan, tmp_path)
        attempt.run()
        judgement = attempt.conclude(0)
        files = [tmp_path / "history.jsonl", *tmp_path.glob("control/history.jsonl")]
        lab.histories = list(map(h.History.load, files))
        return judgement

    return run


def test_a_strike_is_blamed_and_its_control_holds_for_as_long(lab, conclude):
    lab.proof_takes = 0.3  # the process is held through that too
    judgement = conclude(TRAP, REACH, STRUCK, BREAKS)
    assert (judgement.verdict, judgement.control) == ("violated", "held")
    [trial], [control] = (history.of(h.TrapSprung) for history in lab.histories)
    assert 0.3 <= trial.held <= control.held + 0.001
    assert [cluster.counts["let_go"] for cluster in lab.clusters] == [1, 1]
    assert not lab.histories[1].of(h.FaultBegan)


def test_a_controls_progress_does_not_say_that_the_fault_struck(conclude, caplog):
    with caplog.at_level("INFO"):
        conclude(TRAP, REACH, STRUCK, BREAKS)
    held = [line.split(" s  ")[1] for line in caplog.messages if line.endswith("is held")]
    assert [line.partition(":")[0] for line in held] == ["t", "with no fault"]


@pytest.mark.parametrize("check", [HOLDS, HOLDS | {"never": {"shell": "true"}}])
def test_a_point_that_is_never_reached_proves_nothing(conclude, check):
    judgement = conclude(TRAP, check)
    assert (judgement.verdict, judgement.reason) == ("inconclusive", "shell is unproven: no hit")


def test_a_control_that_never_gets_there_clears_nothing(lab, conclude):
    def await_(phase, env):
        is_trial = len(lab.clusters) == 1
        return lab.clusters[0]._answer(phase, env) if is_trial else Completed(1, "no hit", "")

    lab.answers["await"] = await_
    judgement = conclude(TRAP, REACH, STRUCK | {"control": False}, BREAKS)
    assert judgement.verdict == "inconclusive"
    assert "the hold is unproven: no hit" in judgement.reason


def test_a_frozen_process_stays_held_and_the_controls_is_let_go_at_once(lab, conclude):
    check = HOLDS | {"never": {"shell": "test -e signalled-42"}}
    assert conclude(FREEZE, REACH, STRUCK, check).verdict == "violated"
    assert [(c.counts["let_go"], c.counts["undo"]) for c in lab.clusters] == [(0, 1), (1, 0)]
    assert lab.histories[1].of(h.StepBegan)[0].step["idle"] == 0


def test_a_process_that_could_not_be_frozen_is_let_go(lab, conclude):
    lab.answers["prepare"] = lambda *_: Completed(2, "", "no")
    assert conclude(FREEZE, REACH, STRUCK | {"within": 0.2}, HOLDS).verdict == "inconclusive"
    assert lab.clusters[0].counts["let_go"] == 1


def test_a_strike_after_the_last_check_is_no_pass(conclude):
    judgement = conclude(TRAP, HOLDS, REACH, STRUCK)
    assert judgement.verdict == "inconclusive"
    assert judgement.reason.endswith("it struck only after the last check")


@pytest.mark.parametrize("later", [[], [HOLDS | {"check": "later"}]])
def test_what_failed_before_the_strike_is_not_blamed_on_it(lab, conclude, later):
    lab.coins = iter("HT")
    early = HOLDS | {"never": {"shell": "test -e heads"}}
    steps = [TRAP, {"shell": "toss"}, early, REACH, STRUCK, *later]
    judgement = conclude(*steps, reproduces={"checks": "c"})
    assert judgement.verdict == "inconclusive"
    assert judgement.reason.endswith("it struck only after c had failed")


def test_an_error_in_the_strike_ends_the_trial_and_the_other_faults_are_undone(lab, conclude):
    other = FAULT | {"run": "touch a", "landed": "test -e a", "undo": "rm a"}
    judgement = conclude(other, TRAP | {"run": "false"}, HOLDS, REACH)
    assert judgement.verdict == "inconclusive"
    assert "shell is unproven: the injection failed" in judgement.reason
    assert faults_of(lab.histories[0])[0].undone


def test_a_strike_that_cannot_begin_after_the_last_check_gets_no_blame(lab, conclude):
    lab.coins = iter("HT")
    absent = {"fault": "delete-pod", "pod": "absent", "when": WHEN}
    lab.answers["disarm"] = lambda *_: lab.clusters[-1].run("reach", 1, {})
    judgement = conclude(absent, {"shell": "toss"}, HOLDS | {"never": {"shell": "test -e heads"}})
    assert judgement.verdict == "inconclusive"
    assert "delete-pod needs one" in judgement.reason


def test_a_name_that_the_program_lacks_fails_the_step(lab, conclude):
    lab.answers["await"] = lambda *_: Completed(255, "", "this program has no function main.start")
    lab.answers["is_armed"] = lambda *_: Completed(1, "", "")
    judgement = conclude(TRAP, HOLDS)
    assert judgement.verdict == "inconclusive"
    assert "step 1" in judgement.reason and "no function main.start" in judgement.reason


def test_a_mistake_of_our_own_in_the_strike_is_not_swallowed(lab, conclude):
    lab.answers["await"] = lambda *_: Completed(0, "no number", "")
    with pytest.raises(ValueError, match="no number"):
        conclude(TRAP, HOLDS)


def test_a_trap_that_will_not_end_is_not_waited_for_without_end(lab, conclude, monkeypatch):
    monkeypatch.setattr("kubefault.lab.ambush._DISARMING_SECONDS", 0.05)
    lab.answers["disarm"] = lambda *_: Completed(0, "", "")
    judgement = conclude(TRAP, HOLDS)
    lab.clusters[0].over.set()
    assert judgement.verdict == "inconclusive"
    assert "t was still waiting" in judgement.reason


def test_undo_after_takes_the_fault_away_while_the_steps_go_on(lab, conclude):
    healed = {"check": "c", "eventually": {"not": {"shell": "test -e broken"}}, "within": 30}
    assert conclude(TRAP | {"undo_after": "50ms"}, REACH, STRUCK, healed).outcome == "passed"
    states = [report.state for report in lab.histories[0].of(h.FaultReport)]
    assert states == ["landed", "undone"]


def test_the_end_of_a_trial_does_not_wait_for_undo_after(lab, conclude):
    assert conclude(TRAP | {"undo_after": "1h"}, REACH, STRUCK, HOLDS).outcome == "passed"
    assert faults_of(lab.histories[0])[0].undone


def test_of_traps_with_one_name_only_the_latest_has_struck_or_not():
    history = h.History(h.TrapSet(at=index, index=index, name="t") for index in (0, 1))
    window = h.Window(opened=0, reached=2, until=9, baseline=0)
    inquiry = Inquiry(Struck(struck="t"), Question(history, window, 2))
    for index, verdict in enumerate(["violated", "held"]):
        history.add(h.TrapSprung(at=3 + index, index=index, name="t", hit=3, held=0, detail=""))
        assert inquiry.finding(9).verdict == verdict


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (FAULT | {"when": {"enters": "a"}}, "say whose function it is"),
        (FAULT | {"when": WHEN | {"returns": "a"}}, "exactly one of enters, returns and journal"),
        (FAULT | {"when": {"journal": "a", "hit": 2}}, "`hit` does not go with `journal`"),
        (FAULT | {"undo_after": 1}, "`undo_after` goes with `when`"),
        (FREEZE | {"fault": "kill-process", "undo_after": 1}, "kill-process has nothing to undo"),
        (FREEZE | {"on_log": "a"}, "either `on_log` or `when`"),
        (FREEZE | {"process": "shim"}, "say whose shim it is"),
        (STRUCK, "fault with `when`"),
    ],
)
def test_a_trap_that_could_not_strike_is_refused(refusal, step, said):
    assert said in refusal(yaml.safe_dump({"kubefault": 1, "summary": "s", "steps": [step, HOLDS]}))
