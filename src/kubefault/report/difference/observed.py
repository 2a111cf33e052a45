"""What was seen and not logged: events, the states of objects, requests, processes, leftovers."""

import re
from collections import Counter
from collections.abc import Iterator

from kubefault.judge.containers import leaders
from kubefault.judge.history import (
    CensusTaken,
    Checked,
    Entry,
    History,
    Json,
    LeftBehind,
    Leftover,
    ObjectSeen,
    ProcessesSeen,
    RequestsRead,
)
from kubefault.judge.leftovers import settled
from kubefault.judge.selection import uid_on_node
from kubefault.report.difference.sightings import (
    LEFT_BEHIND,
    Severity,
    Sighting,
    template_of,
    without_generated,
)
from kubefault.report.events import events_of
from kubefault.report.pod_states import pod_state
from kubefault.report.stored import StoredTrial

_PROCESS = re.compile(r" *\d+ +\d+ (\S)\S* +(\d+) .*? \d+:\S*:(/\S*) +(.*)")
_STUCK = {"D": "in uninterruptible sleep", "T": "stopped", "Z": "a zombie"}
# A younger process may be one of the many that come and go.
_SETTLED_SECONDS = 10
_BAD_WHEN_TRUE = re.compile(r".*(Pressure|Unavailable|Failure|Failed|DisruptionTarget)")


def observed(trial: StoredTrial) -> Iterator[Sighting]:
    for read in (_events, _states, _last_states, _requests, _copies, _leftovers):
        yield from read(trial.history)
    yield from _last_processes(trial)


def _seen(at: float, source: str, text: str, severity: Severity, template: str = "") -> Sighting:
    return Sighting(at, source, source, text, severity, template or template_of(text))


def _events(history: History) -> Iterator[Sighting]:
    for event in events_of(history):
        severity = Severity.WARNING if event.is_warning else Severity.NOTABLE
        yield _seen(event.at, "event", f"{event.reason} {event.about}: {event.message}", severity)


def _states(history: History) -> Iterator[Sighting]:
    """Each change. A pod that stops being ready is thus not like one that is not ready yet."""
    known: dict[str, dict[str, str]] = {}
    for seen in history.of(ObjectSeen):
        if seen.resource in ("event", "lease"):
            continue
        name, uid = _name_of(seen), seen.object["metadata"].get("uid", "")
        before = known.setdefault(uid or name, {})
        facts = [("", "is gone", "", False)] if seen.deleted else _facts(seen)
        for aspect, state, why, is_bad in facts:
            if (old := before.get(aspect)) != state:
                before[aspect] = state
                text = f"{name} {state}" + f": {why}" * bool(why)
                severity = Severity.WARNING if is_bad and old else Severity.NOTABLE
                template = f"{without_generated(name)} {state}" + " anew" * bool(aspect and old)
                yield _seen(seen.at, "API", text, severity, re.sub(r"\d+ restarts?", "", template))


def _last_states(history: History) -> Iterator[Sighting]:
    """At the first violation, or else the last check. A pod that is stuck changes nothing."""
    checks = history.of(Checked)
    at = next((c.at for c in checks if c.verdict == "violated"), checks[-1].at if checks else 0)
    pods = {_name_of(s): s for s in history.of(ObjectSeen) if s.resource == "pod" and s.at <= at}
    for name, seen in pods.items():
        is_there = not seen.deleted and "phase" in seen.object.get("status", {})
        if is_there and not (state := pod_state(seen.object)).startswith("Running"):
            yield _seen(at, "API", f"{name} is still {state}", Severity.NOTABLE)


def _facts(seen: ObjectSeen) -> Iterator[tuple[str, str, str, bool]]:
    """Each aspect of an object, how it stands, why, and whether that is bad."""
    status = seen.object.get("status")
    if not isinstance(status, dict):
        return
    if seen.resource == "pod" and "phase" in status:
        state = pod_state(seen.object)
        is_usual = state in ("Running", "Pending", "ContainerCreating", "Terminating", "Completed")
        yield "", f"is {state}", _why(status), not is_usual
    elif "phase" in status:
        yield "", f"is {status['phase']}", _why(status), status["phase"] in ("Failed", "Lost")
    for condition in status.get("conditions") or []:
        kind, value = str(condition.get("type")), condition.get("status")
        if seen.resource != "pod" or kind != "ContainersReady":  # `Ready` says the same
            is_bad = (value == "True") == bool(_BAD_WHEN_TRUE.fullmatch(kind))
            yield kind, f"has {kind}={value}", _why(condition), is_bad


def _why(holder: Json) -> str:
    return ", ".join(str(holder[key]) for key in ("reason", "message") if holder.get(key))


def _name_of(seen: ObjectSeen) -> str:
    metadata = seen.object["metadata"]
    namespace: str = metadata.get("namespace", "default")
    return f"{seen.resource}/{metadata['name']}" + f" in {namespace}" * (namespace != "default")


def _requests(history: History) -> Iterator[Sighting]:
    for read in history.of(RequestsRead):
        for request in read.requests:
            if request.failure:
                text = f"a request of {read.name} failed: {request.failure}"
                yield _seen(request.at, "traffic", text, Severity.WARNING)


def _copies(history: History) -> Iterator[Sighting]:
    pods = {
        uid_on_node(s.object): _name_of(s) for s in history.of(ObjectSeen) if s.resource == "pod"
    }
    told = set()
    for seen in history.of(ProcessesSeen):
        running = Counter((p.pod_uid, p.container_name) for p in leaders(seen.processes))
        for (uid, container), count in running.items():
            if container and count > 1 and (uid, container, count) not in told:
                told.add((uid, container, count))
                text = f"container {container} of {pods.get(uid, uid)} runs {count} times at once"
                yield _seen(seen.at, "processes", text, Severity.WARNING)


def _leftovers(history: History) -> Iterator[Sighting]:
    """A control has no census at its end, so those that checks took are an origin of their own."""
    checks = history.of(Checked)
    end = max((c.at for c in [c for c in checks if c.verdict == "violated"] or checks), default=0)
    first: dict[Leftover, tuple[float, str]] = {}
    for census, lasting in settled(each for each in history.of(CensusTaken) if each.at <= end):
        first = dict.fromkeys(lasting, (census.at, "census")) | first
    for left in history.of(LeftBehind):
        first = dict.fromkeys(left.found, (left.at, LEFT_BEHIND)) | first
    for found, (at, origin) in first.items():
        text = str(found)
        yield Sighting(at, origin, LEFT_BEHIND, text, Severity.WARNING, template_of(text))


def _last_processes(trial: StoredTrial) -> Iterator[Sighting]:
    """Those of pods, and any that are stuck, when the logs were gathered."""
    end = max((entry.at for entry in trial.history.of(Entry)), default=0)
    for name, text in trial.logs():
        lines = text.splitlines() if name.endswith("/processes.txt") else []
        for found in filter(None, map(_PROCESS.fullmatch, lines)):
            state, seconds, cgroup, command = found.groups()
            if int(seconds) >= _SETTLED_SECONDS and (state in _STUCK or "kubepods" in cgroup):
                said = f"{_STUCK.get(state, 'running')} at the end: {command}"
                severity = Severity.NOTABLE if state in _STUCK else Severity.ROUTINE
                yield Sighting(end, name, "processes", said, severity, template_of(said))
