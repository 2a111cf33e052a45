"""Conditions about API objects and events, read from a history."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from kubefault.judge import jsonpath
from kubefault.judge.conditions import Event, Gone, ObjectIs
from kubefault.judge.history import FieldRefused, History, Json, ObjectSeen, WatchState, Window
from kubefault.judge.readings import Doubt, Reading, Signal, reading, watched
from kubefault.judge.selection import Selection

Truth = tuple[bool | None, str]


def versions_of(selection: Selection, history: History) -> list[Json]:
    """Every state in which a selected object has been seen."""
    seen = history.of(ObjectSeen)
    return [s.object for s in seen if s.resource == selection.kind and selection.covers(s.object)]


def never_existed(selection: Selection, history: History, start: float) -> Signal:
    """A misspelt name must not pass for an absent object."""
    states = [s for s in history.of(WatchState) if s.resource == selection.kind]
    unlisted = states and not any(s.state == "listed" for s in states)
    why = states[-1].detail if unlisted else f"{selection} never existed"
    return [reading(start, None, why)]


def object_signal(
    condition: ObjectIs,
    history: History,
    window: Window,
    start: float,
    *,
    one_is_enough: bool = False,
) -> Signal:
    selection = condition.object
    for refused in history.of(FieldRefused):
        if (refused.resource, refused.field) == (selection.kind, condition.field):
            return [reading(start, None, f"{refused.field}: {refused.why}")]
    count = selection.count if condition.count is None else condition.count

    def truth(items: list[Json]) -> Truth:
        each = [_field_truth(condition, item) for item in items]
        if unreadable := [found for found in each if found[0] is None]:
            return unreadable[0]
        passing = [found for found in each if found[0]]
        if count is not None:
            example = "".join(f": {evidence}" for _, evidence in (passing or each)[:1])
            tally = f"{len(passing)} of {len(each)} match {selection}{example}"
            return len(passing) == count, tally
        failing = [found for found in each if not found[0]]
        decisive = passing + failing if one_is_enough else failing + passing
        return decisive[0] if decisive else (False, f"there is no {selection}")

    return watched(list(_states(selection, history, window, truth)), start)


def gone_signal(condition: Gone, history: History, window: Window, start: float) -> Signal:
    def truth(items: list[Json]) -> Truth:
        if not items:
            return True, f"{condition.gone} is gone"
        deleting = "deletionTimestamp" in items[0]["metadata"]
        return False, f"{_name(items[0])} is still {'Terminating' if deleting else 'there'}"

    return watched(list(_states(condition.gone, history, window, truth)), start)


def event_signal(condition: Event, history: History, window: Window, start: float) -> Signal:
    subjects = condition.object and {_identity(o) for o in versions_of(condition.object, history)}
    counts: dict[str, int] = {}
    total, readings = 0, []
    for entry, doubt, why in _changes("event", history, window):
        if isinstance(entry, ObjectSeen) and not entry.deleted:
            event, uid = entry.object, entry.object["metadata"]["uid"]
            texts = event.get("reason", ""), event.get("message", "")
            count = event.get("series", event).get("count") or 1
            repeats, counts[uid] = count - counts.get(uid, 0), count
            about = event["involvedObject"]
            subject = about.get("kind"), about.get("namespace"), about.get("name")
            if (
                entry.at >= window.opened
                and (subjects is None or subject in subjects)
                and any(re.search(condition.event, text) for text in texts)
            ):
                total += repeats
                if total >= condition.at_least:
                    readings.append(Reading(entry.at, True, f"event {': '.join(texts)}"))
                    break
        so_far = Reading(entry.at, False, f"{total} events match {condition.event!r}")
        readings.append(_doubted(so_far, doubt, why))
    return watched(readings, start)


def _field_truth(condition: ObjectIs, item: Json) -> Truth:
    if condition.field is None:
        return True, f"{_name(item)} exists"
    if not (values := jsonpath.find(condition.field, item)):
        return False, f"{_name(item)} has no {condition.field}"
    text = jsonpath.render(values)
    return condition.accepts(text), f"{_name(item)} has {condition.field} = {text}"


def _states(
    selection: Selection, history: History, window: Window, truth: Callable[[list[Json]], Truth]
) -> Iterator[Reading]:
    selected: dict[str, Json] = {}
    for entry, doubt, why in _changes(selection.kind, history, window):
        if isinstance(entry, ObjectSeen):
            uid = entry.object["metadata"]["uid"]
            if not entry.deleted and selection.covers(entry.object):
                selected[uid] = entry.object
            elif selected.pop(uid, None) is None:
                continue
        yield _doubted(reading(entry.at, *truth(list(selected.values()))), doubt, why)


def _changes(
    resource: str, history: History, window: Window
) -> Iterator[tuple[ObjectSeen | WatchState, Doubt, str]]:
    """A watch's entries, each with how far the picture can be trusted just after it."""
    everything: list[ObjectSeen | WatchState] = history.of(ObjectSeen, WatchState)
    entries = [e for e in everything if e.resource == resource and e.at <= window.until]
    states = [e for e in entries if isinstance(e, WatchState)]
    doubt, why = Doubt.PENDING, "the first listing is under way"
    for entry in entries:
        if isinstance(entry, WatchState):
            states.pop(0)
            if entry.state != "lost":
                doubt = Doubt.NONE
            else:
                replayed = bool(states) and states[0].state == "replayed"
                doubt, why = (Doubt.LATE if replayed else Doubt.GAP), entry.detail
        yield entry, doubt, why


def _doubted(plain: Reading, doubt: Doubt, why: str) -> Reading:
    if doubt >= Doubt.PENDING:
        return Reading(plain.at, None, why, doubt)
    return replace(plain, doubt=max(doubt, plain.doubt))


def _identity(item: Json) -> tuple[str, str | None, str]:
    return item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]


def _name(item: Json) -> str:
    return f"{item['kind'].lower()}/{item['metadata']['name']}"
