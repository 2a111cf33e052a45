"""An exported script gives kubefault's answer, or none. The cases are in `agreement/cases.yaml`."""

import re
from pathlib import Path

import pytest
from agreement.recorded import LAB, history_of
from agreement.scripted import NODE_NAME, lines_that_look, run_against
from recordings import adding, altered

from kubefault.errors import InvalidInput
from kubefault.judge import history as h
from kubefault.report import export
from kubefault.report.export.script import reproducer
from kubefault.report.steps import steps_of
from kubefault.scenario.yaml_source import YamlSource
from kubefault.schema import as_recorded

TABLE = Path(__file__).with_name("agreement") / "cases.yaml"
[CASES] = YamlSource(TABLE.read_text(), TABLE.name).documents
STATUS = {"held": 0, "violated": 1, "unknown": 125}

HOLDS, FAILS, UNKNOWN = ({"always": {"shell": f"exit {status}"}} for status in (0, 1, 3))


def script_for(history, failed, control=None):
    """As if these checks had failed in the run that was exported, and no other."""
    history = altered(history, h.Checked, to={"verdict": "held"})
    for name in failed:
        history = altered(history, h.Checked, name=name, to={"verdict": "violated"})
    return reproducer(history, {"reason": "-"}, control)


def known_bug(shows=None, checks=("a",), shown=True):
    return h.KnownBug(at=60, checks=checks, sometimes=False, shows=shows, shown=shows and shown)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_both_evaluators_give_the_true_answer(case, tmp_path):
    history = history_of(case)
    [checked] = history.of(h.Checked)
    assert checked.verdict == case["answer"], checked.evidence
    assert case.get("script", "unknown") == "unknown", "the script may only know less"

    script = script_for(history, ["it"])
    ran = run_against(case, script, lines_that_look(script), tmp_path)
    assert ran.returncode == STATUS[case.get("script", case["answer"])], ran.stdout + ran.stderr
    # A mistake in the script must not pass for an unknown.
    assert re.sub(r"CANNOT TELL: there is no answer for it\n", "", ran.stderr) == ""


@pytest.mark.parametrize(
    ("checks", "failed", "bugs", "status", "said"),
    [
        ([FAILS], "a", [known_bug({"journal": "oops"})], 1, "THE BUG SHOWS"),
        ([FAILS], "a", [known_bug({"journal": "never"}, shown=False)], 125, "without the bug's"),
        ([HOLDS], "a", [known_bug({"journal": "oops"})], 0, "does not show"),
        ([FAILS], "a", [known_bug({"shell": '[ "$MOMENT" = 1 ]'})], 1, "THE BUG SHOWS"),
        ([FAILS], "a", [known_bug({"gone": "wbe"})], 125, "without the bug's"),
        ([FAILS], "a", [known_bug({"journal": x}) for x in ("no", "oops")], 1, "THE BUG SHOWS"),
        ([FAILS, HOLDS], "a", [known_bug({"journal": "never"}, ["b"])], 1, "THE BUG SHOWS"),
        ([FAILS, FAILS], "a", [], 125, "the bug does not break b"),
        ([HOLDS, FAILS], "a", [], 125, "the bug does not break b"),
        ([FAILS, HOLDS], "ab", [], 125, "the bug breaks b too"),
        ([FAILS, FAILS], "ab", [], 1, "THE BUG SHOWS: a b"),
        ([FAILS, UNKNOWN], "a", [], 1, "THE BUG SHOWS"),
        ([FAILS, UNKNOWN], "a", [known_bug()], 125, "no answer for b"),
        ([HOLDS, UNKNOWN], "a", [], 125, "no answer for b"),
    ],
)
def test_only_the_recorded_failure_is_the_bug(checks, failed, bugs, status, said, tmp_path):
    case = {"checks": dict(zip("ab", checks, strict=False)), "after": [{"logged": ["oops"]}, {}]}
    script = script_for(adding(history_of(case), *bugs), failed)
    ran = run_against(case, script, lines_that_look(script), tmp_path)
    assert (ran.returncode, said in ran.stdout + ran.stderr) == (status, True), ran.stderr


@pytest.mark.parametrize(
    "impossible",
    [
        {"shell": "echo 1", "at_least": 2, "at_most": 1},
        {"object": "web", "count": -1},
        {"gone": {"name": "web", "count": -1}},
    ],
)
def test_a_history_with_a_condition_that_is_now_refused_still_opens(impossible):
    with as_recorded():
        history = history_of({"checks": {"a": {"never": impossible}}, "before": {"pod/web": {}}})
    assert "check: a" in [ran.title for ran in steps_of(history)]
    assert "is_a()" in script_for(adding(history, known_bug(impossible)), "a")


def test_a_signature_that_the_control_showed_proves_nothing(tmp_path):
    case, bug = {"checks": {"a": FAILS}}, known_bug({"shell": "true"})
    script = script_for(adding(history_of(case), bug), "a", h.History([bug]))
    ran = run_against(case, script, lines_that_look(script), tmp_path)
    assert (ran.returncode, "shows without the fault too" in ran.stdout) == (125, True)


def test_the_background_sees_what_happens_before_a_check_is_reached(tmp_path):
    flag = tmp_path / "flag"
    case = {"never": {"all": [{"shell": f"test -e {flag}"}, {"object": "web"}]}}
    case["before"] = {"pod/web": {}}
    script = script_for(history_of(case), ["it"])
    lines = lines_that_look(script)
    seen = f"touch {flag}; retry 60 answered is_it 1; rm {flag}"
    lines[lines.index("the_fault")] = f"trap 'jobs -p | xargs -r kill' EXIT; {seen}"
    assert run_against(case, script, lines, tmp_path, IN_REAL_TIME="1").returncode == 1


@pytest.mark.parametrize(
    ("check", "status"),
    [
        (HOLDS, 125),
        (HOLDS | {"gaps": "allow"}, 0),
        ({"never": {"journal": "oops"}}, 125),
        ({"never": {"journal": "oops"}, "gaps": "allow"}, 0),
    ],
)
def test_a_power_cut_is_a_gap(check, status, tmp_path):
    script = script_for(history_of(check), ["it"])
    phases = Path(export.__file__).with_name("shell") / "phases.sh"
    lines = lines_that_look(script)
    lines[lines.index("the_fault")] = f"source {phases}; go_on_looking 0123abcd"
    # The real one leaves this file, by which a watcher is found again.
    lines.insert(0, 'keep_looking() { true & echo $! >"$SEEN/$1/pid"; }')
    assert run_against(check, script, lines, tmp_path).returncode == status


def test_the_user_can_choose_the_other_nodes_and_how_to_reach_them(tmp_path):
    case = {"nodes": 3, "always": {"shell": 'echo "${ASKED#node}"', "is": 2, "node": "node3"}}
    script = script_for(history_of(case), ["it"])
    chosen = {"NODE2": "node3.invalid", "SSH": "ssh -i key"}
    ran = run_against(case, script, lines_that_look(script), tmp_path, **chosen)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert re.findall(r"node\d is (.*)", ran.stdout) == [NODE_NAME, "node10", "node3"]
    calls = (tmp_path / "world/ssh-calls").read_text().splitlines()
    assert {call.partition(" -o")[0] for call in calls} == {"-i key"}


@pytest.mark.parametrize(
    ("nodes", "chosen", "said"),
    [
        (2, {}, "this needs 3 nodes, and found: node3 worker-7.example"),
        (3, {"NODE3": "nowhere.invalid"}, "cannot log in to node3 as root"),
        (3, dict.fromkeys(["NODE2", "NODE3"], "node2.invalid"), "it is named twice"),
    ],
)
def test_another_cluster_than_the_labs_gives_no_answer(nodes, chosen, said, tmp_path):
    script = script_for(history_of(HOLDS | {"nodes": 3}), ["it"])
    ran = run_against({"nodes": nodes}, script, lines_that_look(script), tmp_path, **chosen)
    assert (ran.returncode, said in ran.stderr) == (125, True), ran.stderr


def python_test(*steps, held=False):
    """Its history, from steps with their endings, and an assert after them."""
    steps = [*steps, ({"assert": "t.py:9", "evidence": "-", "held": held}, {})]
    entries = [h.Began(at=0, epoch=0, lab=LAB, settings={})]
    for index, (step, ending) in enumerate(steps):
        entries += [h.StepBegan(at=index, index=index, step=step)]
        entries += [h.StepEnded(at=index, index=index, **ending)]
    window = h.Window(opened=0, reached=0, until=0, baseline=0)
    checked = {"name": "assert at t.py:9", "verdict": "held" if held else "violated"}
    return h.History([*entries, h.Checked(at=9, evidence="-", window=window, **checked)])


@pytest.mark.parametrize(
    ("now", "status"), [("3 '$(no) it'", 1), ("0 fine", 0), ("3 fine", 125), ("0 other", 125)]
)
def test_an_assert_is_judged_by_the_command_before_it(now, status, tmp_path):
    probe, later = {"command": "probe"}, ({"command": "later"}, {"output": "other"})
    trial = python_test(later, (probe, {"exit": 3, "output": "$(no)\0 it\n"}))
    control = python_test(later, (probe, {"output": "fine\n"}), later, held=True)
    script = reproducer(trial, {"reason": "-"}, control)
    assert "# The test has a Python assert here" in script
    lines = [f"set -- {now}; STEP_STATUS=$1 STEP_OUTPUT=$2", *lines_that_look(script)]
    assert run_against({}, script, lines, tmp_path).returncode == status


@pytest.mark.parametrize(
    ("steps", "why"), [([], "no command ran"), ([({"command": "true"}, {})], "did the same in")]
)
def test_an_assert_that_no_command_explains_is_refused(steps, why):
    with pytest.raises(InvalidInput, match=f"assert at t.py:9 cannot be written .*{why}"):
        reproducer(python_test(*steps), {"reason": "-"}, python_test(*steps, held=True))


def test_a_python_tests_commands_and_pauses_are_in_the_script():
    command = {"command": "echo $A", "env": {"A": "b c"}, "within": 60}
    script = reproducer(python_test(({"idle": 12.34}, {}), (command, {})), {"reason": "-"})
    assert re.search(r"(?s)\nsleep 12.3\n.*\nattempt 60 'echo \$A' 'A=b c'\n", script)
