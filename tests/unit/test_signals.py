"""Conditions, read from real histories.

In `duplicates` the pods `writer` and `server` run by second 22, and the first fault comes at 23.
The API is down from 39 to 128, when its watches are replayed. The runtime fails to find its shim
at 120, four times. The kubelet notices at 163, and starts a second writer at 175.
"""

import pytest
import yaml
from pydantic import TypeAdapter
from recordings import NAMES, adding, altered, covered, pick, without

from kubefault.judge.history import (
    CensusTaken,
    Checked,
    FieldRefused,
    JournalRead,
    ObjectSeen,
    ProcessesSeen,
    ShellSeen,
    StepBegan,
    WatchState,
    Window,
)
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import Step

BROKEN = covered("duplicates")
GAP = altered(BROKEN, WatchState, state="replayed", to={"state": "listed"})
FAULT, END = 23.05, 224
RUNNING = "{object: pod/writer, field: status.phase, is: Running}"

parse = TypeAdapter(Step).validate_python


def find(statement, history=BROKEN, *, opened=FAULT, reached=FAULT, until=END):
    limit = "within" if "eventually" in statement else "for"
    check = parse(yaml.safe_load(f"{{check: c, {statement}, {limit}: {until - reached}}}"))
    window = Window(opened=opened, reached=reached, until=until, baseline=FAULT)
    return finding_of(check, history, window)


def judged_again(history, name):
    (step,) = [began.step for began in history.of(StepBegan) if began.step.get("check") == name]
    return finding_of(parse(step), history, pick(history, Checked, name=name)[0].window)


@pytest.mark.parametrize("name", NAMES)
def test_every_stored_check_is_judged_as_it_was_on_the_day(name):
    for checked in pick(covered(name), Checked):
        assert judged_again(covered(name), checked.name).verdict == checked.verdict


@pytest.mark.parametrize(
    ("statement", "verdict", "evidence"),
    [
        (f"always: {RUNNING}", "held", "status.phase = Running"),
        ("always: {copies: writer, at_most: 1}", "violated", "(pids 1773, 3237)"),
        ("always: {copies: writer, at_least: 1}", "held", "2 copies"),
        ("always: {same_containers: writer}", "violated", "then pids 1708, 1773, 3130"),
        ("always: {same_containers: writer}", "violated", "pod/writer gained a sandbox (had"),
        ("never: {gone: writer}", "held", "is still there"),
        ("always: {object: latecomer}", "violated", "there is no pod/latecomer"),
        ("eventually: {object: {selector: app}, count: 3}", "held", "3 of 3"),
        ("eventually: {object: {selector: app, count: 4}}", "violated", "3 of 3"),
        ("never: {object: node/node1, field: spec.unschedulable}", "held", "has no"),
        ("never: {event: SandboxChanged, object: writer}", "violated", "Pod sandbox changed"),
        ("never: {event: BackOff, object: writer}", "held", "0 events"),
        ("never: {event: Scheduled, object: writer}", "held", "0 events"),
        ("eventually: {event: Back-off restarting, at_least: 4}", "held", "BackOff"),
        ("eventually: {event: Back-off restarting, at_least: 5}", "violated", "4 events"),
        ("eventually: {journal: custom binary, unit: runtime, at_least: 4}", "held", "logged"),
        ("eventually: {journal: custom binary, unit: runtime, at_least: 5}", "violated", "4 lines"),
        ("eventually: {leftovers: none, kind: port}", "violated", "tcp *:8080 of server"),
        ("eventually: {leftovers: none, kind: port, pod: writer}", "held", "no leftovers"),
        ("eventually: {leftovers: none, pod: latecomer}", "held", "no leftovers"),
        (f"eventually: {{all: [{RUNNING}, {{copies: writer, is: 2}}]}}", "held", "Running; 2"),
        ("always: {any: [{copies: writer, is: 1}, {copies: writer, is: 2}]}", "held", "2 copies"),
    ],
)
def test_a_statement_is_judged_by_what_happened(statement, verdict, evidence):
    finding = find(statement)
    assert finding.verdict == verdict
    assert evidence in finding.evidence


@pytest.mark.parametrize(
    ("statement", "until"),
    [
        ("always: {copies: writer, at_most: 1}", 160),
        ("always: {same_containers: writer}", 160),
        ("never: {event: SandboxChanged}", 160),
        ("never: {journal: custom binary, unit: runtime}", 115),
    ],
)
def test_what_happens_after_the_window_does_not_count(statement, until):
    assert find(statement, until=until).verdict == "held"


def test_eventually_takes_a_line_from_before_its_step_but_not_a_state():
    assert (
        find("eventually: {journal: custom binary, unit: runtime}", reached=200).verdict == "held"
    )
    assert find("eventually: {event: SandboxChanged}", reached=200).verdict == "held"
    assert find("eventually: {copies: writer, is: 1}", reached=180).verdict == "violated"


def test_a_line_from_before_the_window_does_not_count():
    statement = "never: {journal: custom binary, unit: runtime}"
    assert find(statement, opened=130, reached=130).verdict == "held"


def test_a_repeated_event_counts_only_its_repeats_inside_the_window():
    twice, thrice = (f"eventually: {{event: BackOff, at_least: {n}}}" for n in (2, 3))
    assert find(twice, opened=200, reached=200).verdict == "held"
    assert find(thrice, opened=200, reached=200).verdict == "violated"


@pytest.mark.parametrize(("seconds", "verdict"), [(10, "held"), (60, "violated")])
def test_stable_for_needs_the_state_to_last(seconds, verdict):
    statement = f"eventually: {{copies: writer, is: 2}}, stable_for: {seconds}"
    assert find(statement).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("never: {object: pod/wirter}", "pod/wirter never existed"),
        ("eventually: {gone: wirter}", "never existed"),
        ("always: {copies: wirter, at_most: 1}", "never existed"),
        ("never: {event: Killing, object: wirter}", "never existed"),
        ("never: {journal: panic, unit: never-read}", "has not been heard from"),
        ("never: {shell: never-sampled}", "nothing has been read"),
        ("never: {object: writer, field: status.phase, at_least: 1}", "= Running"),
        ("always: {same_containers: latecomer}", "no processes to compare with"),
    ],
)
def test_what_was_never_seen_is_unknown(statement, evidence):
    finding = find(statement)
    assert finding.verdict == "unknown"
    assert evidence in finding.evidence


def test_a_field_outside_the_schema_is_unknown():
    refused = FieldRefused(at=END, resource="pod", field="status.faze", why="no such field")
    finding = find("never: {object: writer, field: status.faze}", adding(BROKEN, refused))
    assert (finding.verdict, finding.evidence) == ("unknown", "status.faze: no such field")


@pytest.mark.parametrize(
    ("name", "kind", "failure"),
    [
        ("one-writer", ProcessesSeen, {"error": "timed out", "processes": []}),
        ("port-is-free", ShellSeen, {"exit": 2}),
        ("no-leftovers", CensusTaken, {"error": "timed out"}),
    ],
)
def test_one_sample_that_failed_turns_a_pass_into_unknown(name, kind, failure):
    history = covered("duplicates-control")
    reached = pick(history, Checked, name=name)[0].window.reached
    sample = next(entry for entry in history.of(kind) if entry.at >= reached)
    assert judged_again(altered(history, kind, at=sample.at, to=failure), name).verdict == "unknown"


def test_a_journal_that_could_not_be_read_proves_presence_but_not_absence():
    history = altered(BROKEN, JournalRead, to={"error": "timed out"})
    assert find("never: {journal: custom binary, unit: runtime}", history).verdict == "violated"
    assert find("never: {journal: kernel panic, unit: runtime}", history).verdict == "unknown"


@pytest.mark.parametrize("statement", [f"always: {RUNNING}", "never: {event: Evicted}"])
def test_an_outage_is_harmless_only_if_the_watch_was_replayed_or_gaps_are_allowed(statement):
    assert find(statement).verdict == "held"
    assert find(statement, GAP).verdict == "unknown"
    assert find(statement, without(BROKEN, WatchState, state="replayed")).verdict == "unknown"
    assert find(f"{statement}, gaps: allow", GAP).verdict == "held"


def test_a_gap_does_not_matter_outside_the_window_or_to_the_node():
    assert find(f"always: {RUNNING}", GAP, opened=130, reached=130).verdict == "held"
    assert find("always: {copies: writer, at_least: 1}", GAP).verdict == "held"


def test_a_violation_after_a_gap_still_counts():
    assert find("never: {event: SandboxChanged}", GAP).verdict == "violated"


def test_the_last_state_before_an_outage_does_not_satisfy_eventually():
    assert find(f"eventually: {RUNNING}", reached=60, until=100).verdict == "unknown"


def test_a_pod_that_the_api_has_forgotten_is_still_counted_on_the_node():
    last = [s for s in BROKEN.of(ObjectSeen) if s.object["metadata"]["name"] == "writer"][-1]
    history = altered(BROKEN, ObjectSeen, at=last.at, to={"deleted": True})
    statement = "eventually: {all: [{gone: writer}, {copies: writer, is: 2}]}"
    assert find(statement, history, reached=180).verdict == "held"


def test_a_selector_asks_for_all_of_its_objects_but_one_is_enough_to_refute_never():
    restarted = (
        "{object: {selector: app}, field: 'status.containerStatuses[0].restartCount', at_least: 1}"
    )
    assert find(f"eventually: {restarted}", reached=180).verdict == "violated"
    assert find(f"never: {restarted}", opened=180, reached=180).verdict == "violated"


@pytest.mark.parametrize(("count", "verdict"), [(1, "held"), (3, "violated")])
def test_count_is_how_many_pods_must_exist(count, verdict):
    statement = f"always: {{same_containers: {{selector: app=writer, count: {count}}}}}"
    assert find(statement, until=35).verdict == verdict
