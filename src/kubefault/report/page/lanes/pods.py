"""What the API said of each pod, and what the node really ran."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from kubefault.judge.containers import leaders
from kubefault.judge.history import History, ObjectSeen, Process, ProcessesSeen
from kubefault.judge.leftovers import short_name
from kubefault.judge.selection import uid_on_node
from kubefault.report.page.lanes.shapes import Lane, Span, length_of
from kubefault.report.pod_states import pod_state
from kubefault.report.stored import StoredTrial


def pod_lanes(trial: StoredTrial) -> Iterator[Lane]:
    history = trial.history
    for versions in _pods_of_interest(history).values():
        states = groupby(versions, key=lambda s: "" if s.deleted else pod_state(s.object))
        starts = [(next(same).at, state) for state, same in states]
        ends = [*(at for at, _ in starts[1:]), length_of(history)]
        spans = [
            Span(start, end, "running" if state == "Running" else "unsettled", state)
            for (start, state), end in zip(starts, ends, strict=True)
            if state
        ]
        yield Lane("the API's pods", short_name(versions[0].object), spans)


def process_lanes(trial: StoredTrial) -> Iterator[Lane]:
    history = trial.history
    lifetimes, end = _lifetimes(history), length_of(history)
    last_look = max((seen.at for seen in history.of(ProcessesSeen)), default=0)
    unseen = Span(last_look, end, "unseen", "", "still there when the sampling ended")
    for uid, versions in _pods_of_interest(history).items():
        for process, (first, last) in lifetimes.items():
            if process.pod_uid == uid:
                span = Span(first, last, "process", f"pid {process.pid}", process.command)
                spans = [span, unseen] if last == last_look else [span]
                yield Lane("real processes", short_name(versions[0].object), spans)


def _pods_of_interest(history: History) -> dict[str, list[ObjectSeen]]:
    """By UID: the scenario's own pods, and any other that changed, in the API or on the node."""
    versions = defaultdict(list)
    for seen in history.of(ObjectSeen):
        if seen.resource == "pod":
            versions[uid_on_node(seen.object)].append(seen)
    samples = [s for s in history.of(ProcessesSeen) if not s.error]
    disturbed = {
        process.pod_uid
        for process, (first, last) in _lifetimes(history).items()
        if (first, last) != (samples[0].at, samples[-1].at)
    }
    return {
        uid: seen
        for uid, seen in versions.items()
        if seen[0].object["metadata"]["namespace"] != "kube-system"
        or uid in disturbed
        or len({pod_state(version.object) for version in seen}) > 1
    }


def _lifetimes(history: History) -> dict[Process, tuple[float, float]]:
    """The first and the last sample that had each workload container."""
    lifetimes: dict[Process, tuple[float, float]] = {}
    known: dict[str, Process] = {}
    for seen in history.of(ProcessesSeen):
        for process in leaders(seen.processes):
            if process.container_name:
                same = known.setdefault(process.container_id, process)
                lifetimes[same] = lifetimes.get(same, (seen.at,))[0], seen.at
    return lifetimes
