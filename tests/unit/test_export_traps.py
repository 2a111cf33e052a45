"""An exported trap, run with stand-ins for the probe and the fault, on a process of the test's."""

import subprocess
from pathlib import Path

import pytest
from agreement.recorded import LAB
from agreement.scripted import run_against
from pydantic import TypeAdapter

from kubefault.errors import InvalidInput
from kubefault.judge import history as h
from kubefault.report.export.script import reproducer
from kubefault.scenario.steps import CheckStep, FaultStep, Step

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="it runs on nodes")

PROBE = Path(__file__).with_name("agreement") / "probe.pl"
STRUCK = {"wait": {"struck": "a/b c"}, "within": 60}


class Stage:
    """`folder` is the trapped program, and has all that the fault and the steps leave."""

    def __init__(self, folder, process):
        self.folder, self._process, self._runs = folder, process, 0
        (folder / "pid").write_text(str(process.pid))
        self.reach = {"shell": f"touch {folder}/reached"}
        self.check = {"check": "c", "never": {"shell": f"test -e {folder}/broken"}, "for": 1}
        state = f"$(cut -d' ' -f3 /proc/{process.pid}/stat)"
        self.scripts = {
            "inject": f'echo "$ASKED {state} ${{HELD_PID:-}}" | tee {folder}/{{struck,broken}}',
            "landed": f"test -e {folder}/broken",
            "undo": f"rm {folder}/broken",
        }

    def trap(self, fault="restart-service", **keys):
        when = {"enters": "main.start", "process": str(self.folder)}
        keys = keys or {"unit": "kubelet"}
        return {"fault": fault, "name": "a/b c", "when": when} | keys

    def script(self, *steps, nodes=1):
        entries = [h.Began(at=0, epoch=0, lab=LAB, settings={"nodes": nodes})]
        for at, step in enumerate(TypeAdapter(list[Step]).validate_python(steps)):
            role = "cause" if step.is_cause else None
            entries += [h.StepBegan(at=at, index=at, step=step.plain(), role=role)]
            entries += [h.StepEnded(at=at + 0.9, index=at)]
            if isinstance(step, FaultStep):
                own = {"at": at + 1.5, "index": at, "name": step.called}
                fault = {"node": step.node, "setup": step.setup, "environment": {}}
                entries += [h.FaultBegan(scripts=self.scripts, **own, **fault)]
                entries += [h.TrapSprung(hit=at + 1.2, held=0.3, detail="", **own)]
            elif isinstance(step, CheckStep):
                window = h.Window(opened=0, reached=at, until=at, baseline=0)
                verdict = {"name": step.check, "verdict": "violated", "evidence": "-"}
                entries += [h.Checked(at=at + 0.5, window=window, **verdict)]
        return reproducer(h.History(entries), {"reason": "-"})

    def run(self, *steps, nodes=1, control=False, edit=str):
        script = edit(self.script(*steps, nodes=nodes))
        script = script.replace('\nstart_phase "$@"\n', '\nstart "$@"\nsteps\n')
        # Whatever the step calls the process, it is the test's own.
        script = script.replace("TRAPPED=runtime", f"TRAPPED={self.folder}")
        lines = [f"cp {PROBE} $WORK/trap.pl", f"CONTROL={str(control).lower()}", "trap finish EXIT"]
        lines += ['sleep() { command sleep "${1/#1/0.05}"; }', "steps", "conclude"]
        self._runs += 1
        work = self.folder / f"work-{self._runs}"
        ran = run_against({"nodes": nodes}, script, lines, work, IN_REAL_TIME="1")
        self.said = ran.stdout + ran.stderr
        return ran.returncode

    def words_in(self, name):
        return file.read_text().split() if (file := self.folder / name).exists() else None

    @property
    def is_held(self):
        return Path(f"/proc/{self._process.pid}/stat").read_text().split()[2] == "T"


@pytest.fixture
def stage(tmp_path):
    with subprocess.Popen(["sleep", "600"]) as process:
        yield Stage(tmp_path, process)
        process.kill()


def test_the_fault_strikes_while_the_process_is_held(stage):
    assert stage.run(stage.trap(), stage.reach, STRUCK, stage.check) == 1, stage.said
    assert stage.words_in("struck") == ["node1", "T"]
    assert not (stage.is_held or stage.words_in("broken"))


def test_the_control_holds_it_with_no_fault(stage):
    assert stage.run(stage.trap(), stage.reach, STRUCK, stage.check, control=True) == 0, stage.said
    assert "idling for 0.3 s" in stage.said
    assert stage.words_in("held-on") and not (stage.is_held or stage.words_in("struck"))


@pytest.mark.parametrize("control", [False, True])
def test_a_point_that_is_never_reached_gives_no_answer(stage, control):
    assert stage.run(stage.trap(), stage.check, control=control) == 125
    assert "never" in stage.said


def test_a_strike_after_the_last_check_gives_no_answer(stage):
    late = f"{stage.reach['shell']}; retry 60 test -e $SEEN/struck.1\n"
    seen = "ensure_strikes_were_seen\n}"
    assert stage.run(stage.trap(), stage.check, edit=lambda s: s.replace(seen, late + seen)) == 125
    assert "had not struck by the last check" in stage.said and stage.words_in("struck")


def test_a_strike_that_fails_gives_no_answer_and_lets_go(stage):
    stage.scripts["inject"] = f"touch {stage.folder}/tried; false"
    tried = {"wait": {"shell": f"test -e {stage.folder}/tried"}}
    assert stage.run(stage.trap(), stage.reach, tried, stage.check) == 125
    assert "CANNOT TELL: the fault of a trap is unproven" in stage.said
    assert not stage.is_held


def test_undo_after_heals_while_the_steps_go_on(stage):
    healed = {"check": "c", "eventually": {"not": stage.check["never"]}, "within": 60}
    trap = stage.trap("stop-service", unit="kubelet", undo_after=0.2)
    assert stage.run(trap, stage.reach, STRUCK, healed) == 0, stage.said
    assert stage.words_in("struck")


@pytest.mark.parametrize("keys", [{}, {"setup": True, "control": False}])
@pytest.mark.parametrize("control", [False, True])
def test_a_frozen_process_stays_held_but_not_in_the_control(stage, control, keys):
    trap = stage.trap("freeze-process", process="runtime", when={"enters": "main.start"}, **keys)
    status = stage.run(trap, stage.reach, STRUCK, stage.check, control=control)
    assert (status, stage.is_held) == (int(not control), not control), stage.said
    assert control or stage.words_in("struck")[2:] == stage.words_in("pid")


@pytest.mark.parametrize(
    ("fault", "struck_on"),
    [({"fault": "stop-service", "unit": "kubelet"}, "node2"), ({"fault": "drain"}, "node1")],
)
def test_a_trap_on_another_node_strikes_where_its_fault_belongs(stage, fault, struck_on):
    trap = stage.trap(**fault, node="node2")
    assert stage.run(trap, stage.reach, STRUCK, stage.check, nodes=2) == 1, stage.said
    assert (stage.words_in("held-on"), stage.words_in("struck")) == (["node2"], [struck_on, "T"])
    assert not stage.is_held


def test_the_power_is_cut_at_the_wait_with_the_process_still_held(stage):
    steps = [stage.trap("cut-power", within=60), stage.reach, STRUCK, stage.check]
    assert stage.run(*steps, control=True) == 0, stage.said
    assert not (stage.is_held or stage.words_in("struck"))
    (stage.folder / "reached").unlink()
    assert stage.run(*steps) == 125
    assert "the node reboots now; then run" in stage.said
    assert stage.words_in("struck") == ["node1", "T"]


@pytest.mark.parametrize("between", [[], [{"pod": {"name": "web"}}, STRUCK]])
def test_a_power_cut_that_is_not_waited_for_first_is_refused(stage, between):
    with pytest.raises(InvalidInput, match=r"step 1: cut-power .* Add `wait: \{struck: a/b c\}`"):
        stage.script(stage.trap("cut-power", within=60), *between, stage.check)
