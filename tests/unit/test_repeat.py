"""`repeat` and `replicas`: as they are read, run on the fake lab, exported and shrunk."""

import re
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import jsonschema
import pytest
import yaml
from agreement.recorded import LAB
from fake_lab import FakeLab, leave_out_the_guest

from kubefault.cli.searching import savable_draft
from kubefault.errors import InvalidInput
from kubefault.judge import history as h
from kubefault.judge.verdict import judge
from kubefault.report.export.script import reproducer
from kubefault.report.export.windows import Windows
from kubefault.report.steps import steps_of
from kubefault.run.actions import manifests_of, readiness_of
from kubefault.run.attempt import Attempt
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.python import Lab
from kubefault.scenario.json_schema import json_schema
from kubefault.search.draft import Draft
from kubefault.search.plans import Repertoire
from kubefault.search.shrink import Shrinker
from kubefault.search.symptoms import Symptoms

HEAD = "kubefault: 1\nsummary: s\n"
FAULT = "{fault: shell, run: touch broken, landed: test -e broken, undo: rm broken}"
CHECK = "{check: c, never: {shell: test -e heads}, for: 10ms, since: step}"
AFTER = "{check: after, never: {shell: test -e nothing}, for: 10ms, since: step}"
RACE = [FAULT, "shell: toss-if broken", CHECK, "shell: rm heads", "undo: all"]


def group(count, *steps, until=False):
    return f"{{repeat: {count}, {'until: violated, ' * until}steps: [{', '.join(steps)}]}}"


def text_of(*steps, head=""):
    return HEAD + head + "steps:\n" + "".join(f"- {step}\n" for step in steps)


@pytest.fixture
def run(load_text, tmp_path, monkeypatch):
    leave_out_the_guest(monkeypatch)

    def conclude(*steps, coins="T", pairs=1, head=""):
        scenario, lab = load_text(text_of(*steps, head=head))[None], FakeLab(coins)
        plan = Plan(scenario.steps, scenario.reproduces)
        attempt = Attempt(lambda: Checkpoint(lab.snapshot), plan, tmp_path)
        attempt.run()
        return attempt.conclude(pairs)

    return conclude


@pytest.fixture
def history(tmp_path):
    return lambda take=".": h.History.load(tmp_path / take / "history.jsonl")


def verdicts(history, name="c"):
    return [check.verdict for check in history.of(h.Checked) if check.name == name]


def test_each_round_has_its_number_beside_the_variants_values(load_text):
    steps = group(2, "pod: {name: <<app>>-<<round>>}", "shell: echo <<round>> <<say>>", CHECK)
    text = text_of(steps, head="variants: {v: {with: {app: web, say: a b}}}\n")
    jsonschema.validate(yaml.safe_load(text), json_schema())
    loaded = load_text(text)["v"].steps
    assert [step.pod.name for step in loaded[::3]] == ["web-1", "web-2"]
    assert [step.shell for step in loaded[1::3]] == ["echo 1 'a b'", "echo 2 'a b'"]


@pytest.mark.parametrize(
    ("step", "line", "message"),
    [
        (f"repeat: 2\n  steps:\n  - {CHECK}\n  - pod: {{nmae: a}}", 7, "unknown key 'nmae'"),
        (group(10**12, CHECK), 4, "a scenario has at most 1000 steps"),
        (group(0, CHECK), 4, "`repeat`: Input should be greater"),
        (f"repeat: 2\n  steps:\n  - {group(2, CHECK)}", 6, "a `repeat` cannot be inside another"),
        (group(2, "shell: w", until=True), 4, "`until: violated` needs a check"),
        (group(2, CHECK.replace("c,", "c<<round>>,")), 4, "a check has one name in all rounds"),
        (group(2, CHECK, CHECK), 4, "there is a check called 'c' already"),
        (f"{group(1, CHECK)}\n- {group(2, CHECK)}", 5, "there is a check called 'c' already"),
        ("shell: echo <<round>>", 4, "<<round>> has a value only in the steps of a `repeat`"),
        ("{shell: w, round: {group: 1, number: 1, of: 1}}", 4, "unknown key 'round'"),
        (f"{group(3, CHECK)}\n- pod: {{name: a, replicas: 0}}", 5, "`replicas`: Input should"),
    ],
)
def test_a_mistake_is_named_at_its_line(refusal, step, line, message):
    assert refusal(text_of(step)).startswith(f"case.yaml:{line}: {message}")


def test_a_violation_in_one_round_is_a_violation_of_the_check(run, history):
    judgement = run(group(3, *RACE), coins="THT", head="reproduces: {checks: c}\n")
    assert (judgement.outcome, judgement.blamed) == ("reproduced", ["c"])
    assert judgement.reason.startswith("c: in round 2 of 3: ")
    assert verdicts(history()) == ["held", "violated", "held"]
    assert verdicts(history("control")) == ["held"] * 3
    assert [ran.state for ran in steps_of(history())][2::5] == verdicts(history())


def test_a_confirmation_may_fail_in_a_later_round(run, history):
    judgement = run("shell: touch a", group(9, *RACE, until=True), AFTER, coins="TH" + "TTTH")
    assert (judgement.verdict, judgement.counts["c"].confirmations) == ("violated", 1)
    takes = [".", "control", "again-1", "again-1/control"]
    assert [len(verdicts(history(take))) for take in takes] == [2, 2, 4, 4]
    assert verdicts(history(), "after") == ["held"]
    assert [ran.title for ran in steps_of(history())][-2] == "undo: all (round 2 of 9)"


def test_a_control_that_fails_in_any_round_clears_the_fault(run, history):
    race = [step.replace("toss-if broken", "toss") for step in RACE]
    judgement = run(group(5, *race, until=True), coins="TH" + "HT")
    assert verdicts(history("control")) == ["violated", "held"]
    assert (judgement.verdict, "fails in the control too" in judgement.reason) == (
        "inconclusive",
        True,
    )


def test_a_control_with_fewer_rounds_blames_nothing(run, history):
    assert run(group(2, *RACE), coins="TH", pairs=0).verdict == "violated"
    control = history("control")
    last = control.of(h.Checked)[-1]
    short = h.History([entry for entry in control.of(h.Entry) if entry is not last])
    assert "did not get as far as the last round of c" in judge(history(), short).reason


def test_a_window_opens_at_the_fault_of_its_own_round(run, history):
    by_default = CHECK.replace(", since: step", "")
    early, late = by_default.replace("c,", "early,"), by_default.replace("c,", "late,")
    steps = group(2, early, FAULT, "shell: w", by_default, "undo: all")
    assert run(steps, late).outcome == "passed"
    faults = [fault.at for fault in history().of(h.FaultBegan)]
    _, first, before_the_second, second, after = (c.window for c in history().of(h.Checked))
    assert first.opened <= faults[0] < first.until < second.opened <= faults[1]
    assert (second.baseline, after.opened) == (second.opened, first.opened)
    assert before_the_second.opened == before_the_second.reached

    in_the_script = Windows(steps_of(history()))
    opened = [in_the_script.asking(index, "fault").window for index in (3, 5, 8, 10)]
    assert opened == ["step2", "step6", "step7", "step2"]


@pytest.mark.parametrize(
    ("until", "answers", "control", "looks", "status"),
    [
        (False, "0 0 1", False, 3, 1),
        (False, "1 0 0", False, 3, 1),
        (False, "0 4 1", False, 3, 1),
        (False, "0 0 0", False, 3, 0),
        (False, "0 4 0", False, 3, 125),
        (False, "0 0 0", True, 3, 0),
        (True, "1 0", False, 1, 1),
        (True, "0 1", False, 2, 1),
        (True, "1 0", True, 2, 1),
    ],
)
def test_the_script_counts_any_round(
    run, history, tmp_path, until, answers, control, looks, status
):
    run(group(3, *RACE, until=until), coins="THT", pairs=0)
    entries = [
        entry.model_copy(update={"lab": LAB}) if isinstance(entry, h.Began) else entry
        for entry in history().of(h.Entry)
    ]
    script = reproducer(h.History(entries), {"reason": "-"})
    assert ("The run stopped after round 2 of 3" in script) is until
    assert re.findall(r"(?m)^undo (\d+)", script) == (["1"] if until else ["1", "6"])
    definitions, start, _ = script.rpartition('\nstart "$@"\nsteps\n')
    assert start
    stand_ins = f"""
        WORK=$1 SEEN=$1 CONTROL={str(control).lower()} ANSWERS=({answers}) LOOKS=0
        inject() {{ :; }}; undo() {{ :; }}; run() {{ :; }}
        always() {{ echo looked; return "${{ANSWERS[LOOKS++]}}"; }}
        steps; conclude
    """
    (file := tmp_path / "rounds.sh").write_text(definitions + stand_ins)
    ran = subprocess.run(["bash", file, tmp_path], capture_output=True, text=True, timeout=60)
    assert (ran.stdout.count("looked"), ran.returncode) == (looks, status), ran.stderr
    assert ran.stdout.endswith("THE BUG SHOWS: c\n") is (status == 1)


def test_a_draft_is_saved_as_a_group(load_text):
    pod = "pod: {name: web1<<round>>, node: node<<round>>, replicas: <<round>>}"
    more = "{shell: echo 1 <<round>>, node: node<<round>>, within: 120}"
    scenario = load_text(text_of(group(12, pod, more, *RACE, until=True), AFTER))[None]
    draft = savable_draft(scenario)
    assert yaml.safe_load(draft.text)["steps"][0]["repeat"] == 12
    assert load_text(draft.text)[None] == scenario
    assert len(draft.up_to(["c"]).steps) == 7
    assert len(Repertoire.for_distro("labsnap").of_scenario(draft).preparation) == 2


def test_rounds_with_files_of_their_own_are_not_saved_as_if_they_were_alike(load_text, tmp_path):
    (tmp_path / "1").write_text("one")
    (tmp_path / "2").write_text("another")
    scenario = load_text(text_of(group(2, "file: {from: <<round>>, to: /a}", CHECK)))[None]
    with pytest.raises(InvalidInput, match="differ by more than <<round>>"):
        Draft.of(scenario)


def shrunk(scenario, fails):
    seen = Symptoms("violated", True, {"c": "-"}, {"c": frozenset()})

    def trial(draft):
        return replace(seen, is_reproduced=fails(draft.data["steps"]))

    lab = SimpleNamespace(screen=trial, confirm=trial)
    shrinker = Shrinker(lab, Draft.of(scenario), seen, "c", is_flaky=False)
    list(shrinker.improvements(lambda: True))
    return yaml.safe_load(shrinker.best.text)["steps"]


def test_shrinking_takes_rounds_away_and_a_step_from_every_round(load_text):
    scenario = load_text(text_of(group(50, "pod: {name: p-<<round>>}", *RACE)))[None]
    [saved] = shrunk(scenario, lambda steps: sum("fault" in step for step in steps) >= 3)
    assert saved["repeat"] == 4
    assert [next(iter(step)) for step in saved["steps"]] == ["fault", "check", "undo"]


@pytest.mark.parametrize(
    ("named", "left"),
    [("{selector: app=web}", 4), ("web-6", 8), ("{selector: app=web, count: 20}", 20)],
)
def test_shrinking_keeps_the_replicas_that_are_named(load_text, named, left):
    check = f"{{check: c, always: {{object: {named}}}, for: 1s}}"
    scenario = load_text(text_of("pod: {name: web, replicas: 20}", FAULT, check))[None]
    steps = shrunk(scenario, lambda steps: steps[0].get("pod", {}).get("replicas", 1) >= 3)
    assert steps[0]["pod"] == {"name": "web", "replicas": left}


def test_replicas_share_a_label_and_are_awaited_together(tmp_path):
    take = SimpleNamespace(asked=[])
    take.perform_after_a_pause = take.asked.append
    pods = Lab(lambda: take, tmp_path).pod("web", replicas=3)
    assert pods.gone() == {"gone": {"selector": "app=web"}}
    [step] = take.asked
    assert [manifest["metadata"] for manifest in manifests_of(step)] == [
        {"name": f"web-{number}", "labels": {"app": "web"}} for number in range(3)
    ]
    ready = readiness_of(step)
    assert (ready.wait.object.selector, ready.wait.count, ready.within) == ("app=web", 3, 140)
