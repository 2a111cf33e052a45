"""Seeded property tests of the loader, the shell quoting and the verdict rules."""

import subprocess

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from recordings import recorded

from kubefault.errors import InvalidInput
from kubefault.host.bundled import SCENARIOS
from kubefault.judge.history import (
    Checked,
    Ended,
    FaultBegan,
    FaultReport,
    History,
    KnownBug,
    Trouble,
)
from kubefault.judge.verdict import at_best, judge
from kubefault.report.export.bash import command, comment, here_document

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)

texts = st.text(st.sampled_from("'\"\\$`()<>|&;#*\n\t é-aEOF"), max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(texts | st.integers(), inner, max_size=2)
    ),
    max_leaves=3,
)
CATALOGUE = [path.read_text() for path in sorted(SCENARIOS.rglob("*.yaml"))]
JUDGED = Checked, Ended, FaultBegan, FaultReport, KnownBug


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def bash(script):
    return subprocess.check_output(["bash", "-c", script], timeout=30).decode()


@seeded
@given(st.sampled_from(CATALOGUE), st.data())
def test_any_value_anywhere_loads_or_is_refused_with_its_line(load_text, text, data):
    scenario = yaml.safe_load(text)
    holder, key = data.draw(st.sampled_from(list(places(scenario))))
    holder[key] = data.draw(values)
    try:
        assert load_text(yaml.safe_dump(scenario, sort_keys=False).encode())
    except InvalidInput as error:
        assert "case.yaml:" in str(error)


@seeded
@given(texts)
def test_a_variants_value_reaches_a_script_as_it_is(load_text, text):
    scenario = {
        "kubefault": 1,
        "summary": "-",
        "variants": {"a": {"with": {"text": text}}},
        "steps": [
            {"shell": "printf %s <<text>>"},
            {"check": "c", "always": {"gone": "p"}, "for": 1},
        ],
    }
    assert bash(load_text(yaml.safe_dump(scenario).encode())["a"].steps[0].shell) == text


@seeded
@given(texts)
def test_text_reaches_an_exported_script_as_it_is(text):
    script = [comment(text), command("printf", "%s", text), f"cat {here_document(text + '.')}"]
    assert bash("\n".join(script)) == f"{text}{text}.\n"


@st.composite
def damaged(draw, name):
    """A recorded history that has lost entries, or whose checks and faults went otherwise."""
    entries = []
    for entry in recorded(name).of(*JUDGED):
        match entry, draw(st.integers(0, 9)):
            case _, 8:
                continue
            case Checked(), 7 | 9:
                verdict = draw(st.sampled_from(["held", "violated", "unknown"]))
                entry = entry.model_copy(update={"verdict": verdict})
            case FaultReport(), 9:
                state = draw(st.sampled_from(["missed", "lapsed", "undo-failed"]))
                entry = entry.model_copy(update={"state": state})
            case Ended(), 9:
                entries.append(Trouble(at=entry.at, source="lab", message="lost"))
        entries.append(entry)
    return History(entries)


@seeded
@given(damaged("kill-loop"), damaged("kill-loop-control"))
def test_no_proof_no_pass_and_no_control_no_violation(history, control):
    judgement = judge(history, control)
    states = {report.state for report in history.of(FaultReport)}
    violated = {check.name for check in history.of(Checked) if check.verdict == "violated"}
    if judgement.is_green:
        assert history.of(Ended) and not history.of(Trouble)
        assert at_best(history).is_green
    if judgement.is_green and history.of(FaultBegan):
        assert {"landed", "witnessed", "undone"} <= states and "lapsed" not in states
    if judgement.verdict == "held":
        assert {check.verdict for check in history.of(Checked)} <= {"held"}
    if judgement.verdict == "violated" and history.of(FaultBegan):
        assert violated & {check.name for check in control.of(Checked) if check.verdict == "held"}
