"""Time that nobody observed is unknown. The window is from 10 to 20."""

import pytest
from made_up import (
    READY,
    current,
    deployment,
    find,
    item,
    listed,
    node,
    pod,
    processes,
    seen,
    watch,
)

from kubefault.judge.claims import denial
from kubefault.judge.history import (
    JournalLine,
    JournalLost,
    JournalRead,
    JournalSilent,
    NodeAsked,
    ShellSeen,
)

RUNS = "always: {object: web, field: status.phase, is: Running}"
FAILS = "eventually: {object: web, field: status.phase, is: Failed}"
IS_READY = f"eventually: {{object: web, {READY}, is: true}}"
QUIET = "never: {journal: oops}"
WEB, FAILED = listed(pod()), pod(phase="Failed")
KUBELET = {"node": "node1", "unit": "kubelet"}
READ = JournalRead(at=20, **KUBELET)
LOSS = JournalLost(at=12, until=16, why="the power was cut", **KUBELET)
SCRIPT = "always: {shell: up}"


def line(at):
    return JournalLine(at=at, text="oops", **KUBELET)


def sample(at, **answer):
    return ShellSeen(at=at, node="node1", script="up", **answer)


def confirmed(at, resource="pod", uid="web-uid"):
    return NodeAsked(at=at, resource=resource, confirmed={uid: at})


def denied(at):
    return NodeAsked(at=at, resource="pod", denied={"web-uid": "main no longer runs"})


@pytest.mark.parametrize(("statement", "if_quiet"), [(RUNS, "held"), (FAILS, "violated")])
def test_a_frozen_api_is_not_a_quiet_one(statement, if_quiet):
    assert find(statement, *WEB, current()).verdict == if_quiet
    assert find(statement, *WEB).verdict == "unknown"
    assert find(statement, *WEB, watch(0, "lost")).verdict == "unknown"
    assert find(f"{statement}, gaps: allow", *WEB, watch(0, "lost")).verdict == "unknown"


@pytest.mark.parametrize(("statement", "if_seen"), [(RUNS, "held"), (FAILS, "violated")])
def test_an_outage_is_observed_only_if_it_was_replayed(statement, if_seen):
    down = *WEB, watch(12, "lost")
    assert find(statement, *down, watch(16, "replayed"), current()).verdict == if_seen
    relisted = *down, watch(16, "listed"), current()
    assert find(statement, *relisted).verdict == "unknown"
    assert find(f"{statement}, gaps: allow", *relisted).verdict == if_seen


def test_what_a_replay_brings_counts():
    replay = watch(12, "lost"), seen(16, FAILED), seen(16, pod()), watch(17, "replayed")
    assert find(RUNS, *WEB, *replay, current()).verdict == "violated"


@pytest.mark.parametrize("statement", [RUNS, FAILS])
def test_a_change_that_arrives_while_the_watch_catches_up_cannot_be_dated(statement):
    assert find(statement, *WEB, seen(21, FAILED), current(at=22)).verdict == "unknown"


def test_an_event_may_have_come_and_gone_in_a_gap():
    other = item("Event", "e", reason="Pulled", involvedObject={})
    entries = *listed(other), watch(12, "lost", "event"), watch(16, "listed", "event")
    assert find("never: {event: Evicted}", *entries, current("event")).verdict == "unknown"


def test_a_slow_sample_is_no_gap_and_the_evidence_says_how_slow():
    finding = find(SCRIPT, sample(10), sample(11), sample(19))
    assert finding.verdict == "held"
    assert "the longest gap between samples was 8.0 s" in finding.evidence


def test_a_node_that_is_off_is_one():
    samples = sample(10), sample(11, error="node1 was rebooting"), sample(19)
    assert find(SCRIPT, *samples).evidence == "node1 was rebooting"
    assert find(SCRIPT, *samples).verdict == "unknown"
    assert find(f"{SCRIPT}, gaps: allow", *samples).verdict == "held"


def test_a_value_that_could_not_be_read_does_not_satisfy_never():
    unread = sample(10, exit=1, stderr="cat: limit: No such file or directory")
    assert find("never: {shell: up, is: 0}", unread).verdict == "unknown"
    assert find("always: {shell: up, is: 0}", unread).verdict == "violated"


def test_an_allowed_gap_does_not_excuse_a_script_that_is_broken():
    assert find(f"{SCRIPT}, gaps: allow", sample(10), sample(11, exit=127)).verdict == "unknown"


@pytest.mark.parametrize(
    ("entries", "verdict", "with_gaps_allowed"),
    [
        ([READ], "held", "held"),
        ([], "unknown", "unknown"),
        ([JournalRead(at=19, **KUBELET)], "unknown", "unknown"),
        ([JournalSilent(at=20, why="no answer", **KUBELET)], "unknown", "unknown"),
        ([JournalSilent(at=15, why="no answer", **KUBELET), READ], "held", "held"),
        ([LOSS, READ], "unknown", "held"),
        ([JournalLost(at=2, until=6, why="earlier", **KUBELET), READ], "held", "held"),
        ([line(11), LOSS], "violated", "violated"),
        ([LOSS, line(18)], "violated", "violated"),
        ([line(9), line(21), READ], "held", "held"),
    ],
)
def test_a_journal_vouches_for_what_was_read_and_not_lost(entries, verdict, with_gaps_allowed):
    assert find(QUIET, *entries).verdict == verdict
    assert find(f"{QUIET}, gaps: allow", *entries).verdict == with_gaps_allowed


@pytest.mark.parametrize(
    ("then", "verdict"),
    [
        ([], "unknown"),
        ([confirmed(11)], "held"),
        ([denied(11)], "unknown"),
        ([denied(11), seen(12, pod(ready=(False, True)))], "violated"),
        ([seen(12, pod(ready=(False, True))), seen(14, pod())], "held"),
        ([seen(12, pod(phase="Unknown"))], "unknown"),
    ],
    ids=["unasked", "unharmed", "dead", "never-recovers", "recovers", "other-news"],
)
def test_a_status_from_before_the_fault_needs_the_nodes_word(then, verdict):
    assert find(IS_READY, *WEB, *then, current(), disturbed=9).verdict == verdict


@pytest.mark.parametrize(
    ("then", "verdict"),
    [(confirmed(11), "unknown"), (confirmed(20), "held"), (denied(20), "unknown")],
)
def test_always_needs_it_at_the_end_of_its_window(then, verdict):
    assert find(RUNS, *WEB, current(), then, disturbed=9).verdict == verdict


def test_the_node_is_asked_even_where_gaps_are_allowed():
    finding = find(f"{RUNS}, gaps: allow", *WEB, current(), disturbed=9)
    assert (finding.verdict, finding.awaits) == ("held", "word")


def test_what_no_node_reports_needs_no_word():
    statement = "always: {object: web, field: 'spec.containers[0].name', is: main}"
    assert find(statement, *WEB, current(), disturbed=9).verdict == "held"


def test_a_node_is_ready_only_if_its_lease_says_so():
    statement = f"eventually: {{object: node/node1, {READY}, is: true}}"
    entries = *listed(node()), current("node")
    assert find(statement, *entries, disturbed=9).awaits == "word"
    renewed = confirmed(15, "node", "node1-uid")
    assert find(statement, *entries, renewed, disturbed=9).verdict == "held"


@pytest.mark.parametrize(
    ("thing", "running", "why"),
    [
        (pod(), ["", "main", "side"], ""),
        (pod(), ["", "side"], "the container main of pod/web no longer runs"),
        (pod(), ["main", "side"], "the sandbox of pod/web no longer runs"),
        (pod(ready=(False, False)), [], ""),
        (deployment(readyReplicas=1), ["", "main", "side"], ""),
        (deployment(readyReplicas=1), ["", "side"], "only 0 of its 1 ready pods run"),
        (
            deployment(observedGeneration=0),
            [],
            "the controller of deployment/dep has not seen its latest change",
        ),
    ],
)
def test_the_nodes_processes_bear_out_a_status_or_deny_it(thing, running, why):
    assert denial(thing, [pod()], processes(*running)) == why


STABLE = "eventually: {ready: web}, stable_for: 3"
UNREADY = pod(ready=(False, True))


@pytest.mark.parametrize(
    ("later", "verdict", "awaits"),
    [
        ([], "unknown", "word"),
        ([confirmed(15.5)], "held", None),
        ([confirmed(13), denied(15.5)], "unknown", "word"),
        ([seen(14, UNREADY)], "violated", None),
        ([denied(15.5), seen(17, UNREADY)], "violated", None),
        ([seen(17, UNREADY)], "unknown", None),
    ],
)
def test_stable_for_asks_the_node_about_a_pod_that_has_recovered(later, verdict, awaits):
    found = find(STABLE, *listed(UNREADY), seen(12, pod()), *later, current(), disturbed=9)
    assert (found.verdict, found.awaits) == (verdict, awaits)
