"""Evidence as data: what makes two violations the same bug, and what tells them apart."""

from itertools import combinations

import pytest
from made_up import READY, current, deployment, find, item, listed, pod, processes, seen, watch

from kubefault.judge.history import (
    CensusTaken,
    JournalLine,
    JournalRead,
    Leftover,
    ProcessesSeen,
    ShellSeen,
)
from kubefault.judge.manners import Manner
from kubefault.report.failure_kinds import comparable


def waiting(reason):
    return {"waiting": {"reason": reason, "message": "back-off 10s"}}


def ended(reason):
    return {"terminated": {"reason": reason, "exitCode": 1}}


# Each bug, at every point of its back-off: a container's state, and its last.
BUGS = {
    "crash": [
        (waiting("CrashLoopBackOff"), ended("Error")),
        (ended("Error"), {}),
        ({"running": {}}, ended("Error")),
    ],
    "memory": [(waiting("CrashLoopBackOff"), ended("OOMKilled")), (ended("OOMKilled"), {})],
    "start": [
        (waiting("CrashLoopBackOff"), ended("StartError")),
        (waiting("RunContainerError"), ended("StartError")),
    ],
    "image": [(waiting("ErrImagePull"), {}), (waiting("ImagePullBackOff"), ended("Unknown"))],
    "probe": [({"running": {}}, {})],
}


def failing(state, last, name="web"):
    broken = pod(name, ready=(False, True))
    broken["status"]["containerStatuses"][0] |= {"state": state, "lastState": last}
    return broken


def manners(statement, *entries):
    finding = find(statement, *entries, current())
    assert finding.verdict == "violated", finding
    return finding.manners


def not_ready(broken):
    statement = f"eventually: {{object: {{selector: app=web}}, {READY}, is: true}}"
    starting = failing(waiting("ContainerCreating"), {}, broken["metadata"]["name"])
    return manners(statement, *listed(pod("healthy"), starting), seen(12, broken))


def no_longer_ready(broken):
    name = broken["metadata"]["name"]
    statement = f"always: {{object: {name}, {READY}, is: true}}"
    return manners(statement, *listed(pod(name)), seen(12, broken), seen(15, pod(name)))


def too_few_replicas(broken):
    """The deployment itself does not change when its pod does."""
    stranger = failing(waiting("InvalidImageName"), {}, "stranger")
    stranger["metadata"]["labels"] = {}
    statement = "eventually: {object: deployment/dep, field: status.readyReplicas, at_least: 2}"
    workload = *listed(deployment(readyReplicas=1)), current("deployment")
    found = manners(statement, *workload, *listed(stranger), seen(15, broken))
    assert "InvalidImageName" not in found[0].reasons
    return found


@pytest.fixture(params=[not_ready, no_longer_ready, too_few_replicas])
def check(request):
    return request.param


def test_the_reasons_of_the_containers_are_on_record(check):
    [crash], [image] = (check(failing(*BUGS[bug][0])) for bug in ("crash", "image"))
    assert (crash.reasons, image.reasons) == (("CrashLoopBackOff", "Error"), ("ErrImagePull",))


def test_different_reasons_are_different_bugs(check):
    for one, other in combinations(BUGS.values(), 2):
        assert comparable(check(failing(*one[0]))).isdisjoint(comparable(check(failing(*other[0]))))


@pytest.mark.parametrize("bug", BUGS)
def test_two_runs_of_one_bug_are_the_same_whenever_they_end(check, bug):
    runs = [failing(*moment, name) for moment in BUGS[bug] for name in ("web-x7k2p", "web-bqzdf")]
    assert len({comparable(check(run)) for run in runs}) == 1


def test_what_has_recovered_or_finished_is_no_part_of_the_bug():
    plain, eventful = (failing(*BUGS["image"][0]) for _ in range(2))
    eventful["status"]["containerStatuses"][1]["lastState"] = ended("OOMKilled")
    done = {"terminated": {"reason": "Completed", "exitCode": 0}}
    eventful["status"]["initContainerStatuses"] = [{"name": "init", "state": done}]
    assert not_ready(eventful) == not_ready(plain)


def test_a_pod_that_flaps_fails_in_one_way_whether_it_ends_up_or_down():
    statement = f"eventually: {{object: web, {READY}, is: true}}, stable_for: 5"
    down = (*listed(failing(*BUGS["crash"][0])),)
    assert manners(statement, *down, seen(19, pod())) == manners(statement, *down)


@pytest.mark.parametrize(
    ("field", "comparison", "state", "value"),
    [
        ("status.phase", "is: Succeeded", "value", "Running"),
        ("status.containerStatuses[0].ready", "is: false", "value", "true"),
        ("status.containerStatuses[0].restartCount", "at_least: 1", "value", ""),
        ("status.containerStatuses[0].containerID", "matches: cri-o", "value", ""),
        ("status.containerStatuses[0].state.waiting", "", "no value", ""),
    ],
)
def test_only_a_value_in_words_is_kept(field, comparison, state, value):
    once = pod()
    once["status"]["containerStatuses"][0]["state"]["waiting"] = {"reason": "Earlier"}
    statement = f"eventually: {{object: web, field: '{field}', {comparison}}}"
    assert manners(statement, *listed(once), seen(5, pod())) == (
        Manner("object", state, "pod", field, value),
    )


def test_of_many_pods_each_way_of_failing_counts_in_any_order():
    statement = "eventually: {object: {selector: app=web}, field: status.phase, is: Running}"
    pods = [pod("a", phase="Pending"), pod("b", phase="Failed"), pod("c")]
    found = manners(statement, *listed(*pods))
    assert [manner.value for manner in found] == ["Failed", "Pending"]
    assert manners(statement, *listed(*reversed(pods))) == found
    assert manners(statement, *listed(*pods), seen(12, pod("a"))) == found[:1]


@pytest.mark.parametrize(("count", "state"), [(1, "too many"), (3, "too few")])
def test_a_count_of_objects_is_too_high_or_too_low(count, state):
    statement = f"eventually: {{object: {{selector: app=web}}, count: {count}}}"
    assert Manner("object", state, "pod") in manners(statement, *listed(pod("a"), pod("b")))


@pytest.mark.parametrize(
    ("metadata", "state"), [({}, "there"), ({"deletionTimestamp": "now"}, "terminating")]
)
def test_what_is_not_gone_is_terminating_or_still_there(metadata, state):
    web = pod()
    web["metadata"] |= metadata
    assert manners("eventually: {gone: web}", *listed(web)) == (Manner("gone", state, "pod"),)


def sample(at, *pids):
    """Of a copy of web's container for each."""
    [main] = processes("main")
    running = [main.model_copy(update={"pid": pid, "container_id": str(pid)}) for pid in pids]
    return ProcessesSeen(at=at, node="node1", processes=running)


@pytest.mark.parametrize(
    ("statement", "pids", "state"),
    [
        ("always: {copies: web, is: 1}", [1, 2], "too many"),
        ("always: {copies: web, is: 1}", [], "too few"),
        ("always: {copies: web, at_least: 1, at_most: 1}", [7, 8, 9], "too many"),
        ("always: {copies: web, at_least: 2}", [1], "too few"),
        ("never: {copies: web, at_least: 2}", [1, 2], "too many"),
        ("never: {copies: web, is: 0}", [], "too few"),
        ("always: {same_containers: web}", [], "gone"),
        ("always: {same_containers: web}", [2], "replaced"),
        ("always: {same_containers: web}", [1, 2], "added"),
    ],
)
def test_processes_are_told_without_their_numbers(statement, pids, state):
    found = manners(statement, *listed(pod()), sample(9, 1), sample(12, *pids))
    assert [manner.state for manner in found] == [state]


def test_all_fails_by_its_false_part_and_any_by_every_part():
    answers = [ShellSeen(at=12, node="node1", script=s, exit=int(s != "a")) for s in "abc"]
    b, c = (Manner("shell", "exited", about=script, value="1") for script in "bc")
    assert manners("always: {all: [{shell: a}, {shell: b}]}", *answers) == (b,)
    assert manners("always: {any: [{shell: c}, {shell: b}]}", *answers) == (b, c)


def test_an_event_is_told_by_its_reason():
    event = item("Event", "e", reason="BackOff", message="failed 3 times", involvedObject={})
    [manner] = manners("never: {event: failed}", watch(0, "listed", "event"), seen(12, event))
    assert manner == Manner("event", "matching", about="failed", value="BackOff")


def test_a_line_of_the_journal_is_told_by_its_pattern():
    where = {"node": "node1", "unit": "kubelet"}
    lines = JournalLine(at=12, text="panic in pid 7", **where), JournalRead(at=20, **where)
    assert manners("never: {journal: panic}", *lines) == (
        Manner("journal", "matching", "kubelet", "panic"),
    )


def test_leftovers_are_told_by_their_kinds():
    found = [
        Leftover(kind=k, node="node1", what=str(n)) for n, k in enumerate(["shim", "mount"] * 2)
    ]
    censuses = (CensusTaken(at=at, found=found) for at in (-10, 15))
    assert [m.kind for m in manners("always: {leftovers: none}", *censuses)] == ["mount", "shim"]
