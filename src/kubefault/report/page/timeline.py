"""A trial as lanes of spans: what was done, what the API said, and what the node really ran."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from kubefault.judge.containers import leaders
from kubefault.judge.history import (
    Entry,
    FaultReport,
    History,
    Json,
    ObjectSeen,
    Process,
    ProcessesSeen,
)
from kubefault.judge.leftovers import short_name
from kubefault.judge.proofs import faults_of
from kubefault.judge.selection import uid_on_node
from kubefault.report.journal import Line, journal_lines
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTrial
from kubefault.scenario.steps import CheckStep, FaultStep

_MOST_LANES = 40
_MOST_SPANS = 200
_UNIT_EVENT = re.compile(
    r"systemd\[1\]: (Started|Stopped) (\S*(?:kube|containerd|etcd)\S*)\.service"
)
_DENIAL = re.compile(r'apparmor="DENIED".*')


@dataclass(frozen=True)
class Span:
    """`look` is a CSS class. A span with no length is a moment."""

    start: float
    end: float
    look: str
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Lane:
    group: str
    name: str
    spans: list[Span]


def length_of(history: History) -> float:
    return max((entry.at for entry in history.of(Entry)), default=0)


def lanes_of(trial: StoredTrial) -> list[Lane]:
    history, lines = trial.history, journal_lines(trial)
    pods = _pods_of_interest(history)
    groups = [
        _step_lanes(history),
        _fault_lanes(history),
        _check_lanes(history),
        _pod_lanes(history, pods),
        _process_lanes(history, pods),
        _unit_lanes(lines),
        _denial_lanes(lines),
    ]
    lanes = [lane for group in groups for lane in _bounded(list(group))]
    return [replace(lane, spans=_thinned(lane.spans)) for lane in lanes if lane.spans]


def pod_state(pod: Json) -> str:
    """Much as `kubectl get pods` shows it."""
    containers = pod["status"].get("containerStatuses", [])
    reasons = [
        state["reason"] for c in containers for state in c["state"].values() if "reason" in state
    ]
    if "deletionTimestamp" in pod["metadata"]:
        reasons = ["Terminating"]
    state = reasons[0] if reasons else pod["status"]["phase"]
    restarts = sum(container["restartCount"] for container in containers)
    return f"{state}, {restarts} restart{'s' * (restarts > 1)}" if restarts else str(state)


def _step_lanes(history: History) -> Iterator[Lane]:
    others = [ran for ran in steps_of(history) if not isinstance(ran.step, CheckStep | FaultStep)]
    yield Lane("steps", "", [Span(r.began, r.ended, r.state, r.title, r.detail) for r in others])


def _fault_lanes(history: History) -> Iterator[Lane]:
    end = length_of(history)
    for fault in faults_of(history):
        began = fault.began
        reports = [report for report in history.of(FaultReport) if report.index == began.index]
        times = {report.state: report.at for report in reports}
        landed = times.get("landed", times.get("missed", end))
        look = "fault" if "landed" in times else "failed"
        spans = [Span(began.at, landed, look, began.name, fault.reports.get("landed", ""))]
        if "landed" in times and fault.undone is not None:
            spans.append(Span(landed, times.get("undone", end), "active", "in place"))
        spans += [
            Span(r.at, r.at, "moment", r.state, r.detail) for r in reports if r.state != "landed"
        ]
        yield Lane("faults", f"{began.name}, {began.node}", spans)


def _check_lanes(history: History) -> Iterator[Lane]:
    for ran in steps_of(history):
        if isinstance(ran.step, CheckStep):
            span = Span(ran.began, ran.ended, ran.state, ran.state, ran.detail)
            yield Lane("checks", ran.step.check, [span])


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


def _pod_lanes(history: History, pods: dict[str, list[ObjectSeen]]) -> Iterator[Lane]:
    for versions in pods.values():
        states = groupby(versions, key=lambda s: "" if s.deleted else pod_state(s.object))
        starts = [(next(same).at, state) for state, same in states]
        ends = [*(at for at, _ in starts[1:]), length_of(history)]
        spans = [
            Span(start, end, "running" if state == "Running" else "unsettled", state)
            for (start, state), end in zip(starts, ends, strict=True)
            if state
        ]
        yield Lane("the API's pods", short_name(versions[0].object), spans)


def _process_lanes(history: History, pods: dict[str, list[ObjectSeen]]) -> Iterator[Lane]:
    lifetimes, end = _lifetimes(history), length_of(history)
    last_look = max((seen.at for seen in history.of(ProcessesSeen)), default=0)
    unseen = Span(last_look, end, "unseen", "", "still there when the sampling ended")
    for uid, versions in pods.items():
        for process, (first, last) in lifetimes.items():
            if process.pod_uid == uid:
                span = Span(first, last, "process", f"pid {process.pid}", process.command)
                spans = [span, unseen] if last == last_look else [span]
                yield Lane("real processes", short_name(versions[0].object), spans)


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


def _unit_lanes(lines: list[Line]) -> Iterator[Lane]:
    spans = defaultdict(list)
    several_nodes = len({line.node for line in lines}) > 1
    for line in lines:
        if found := _UNIT_EVENT.match(line.text):
            name = found[2].rpartition(".")[2] + f", {line.node}" * several_nodes
            spans[name].append(Span(line.at, line.at, found[1].lower(), found[1], found[2]))
    for name, events in spans.items():
        yield Lane("unit restarts", name, events)


def _denial_lanes(lines: list[Line]) -> Iterator[Lane]:
    denials = [(line, found[0]) for line in lines if (found := _DENIAL.search(line.text))]
    spans = [Span(line.at, line.at, "violated", line.node, text) for line, text in denials]
    yield Lane("kernel denials", "", spans)


def _bounded(lanes: list[Lane]) -> list[Lane]:
    if len(lanes) <= _MOST_LANES:
        return lanes
    rest = Span(0, 0, "moment", "the history has them all")
    return [*lanes[:_MOST_LANES], Lane(lanes[0].group, f"{len(lanes) - _MOST_LANES} more", [rest])]


def _thinned(spans: list[Span]) -> list[Span]:
    return spans[:: -(-len(spans) // _MOST_SPANS)]
