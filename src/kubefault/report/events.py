"""The Kubernetes events of a history, on its clock."""

from dataclasses import dataclass
from datetime import datetime

from kubefault.judge.history import Began, History, Json, ObjectSeen, WatchState

# An event's own date may be in whole seconds, and takes a moment to arrive.
_USUAL_DELAY = 2


@dataclass(frozen=True)
class Event:
    """One that recurs is an `Event` each time. Before the trial, `at` is negative."""

    at: float
    about: str
    is_warning: bool
    reason: str
    message: str


def events_of(history: History) -> list[Event]:
    epoch = next((began.epoch for began in history.of(Began)), 0)
    listings = (w.at for w in history.of(WatchState) if w.resource == "event" and w.state != "lost")
    first_listing = next(listings, 0)
    events: dict[tuple[str, float | None, int | None], Event] = {}
    for seen in history.of(ObjectSeen):
        if seen.resource == "event" and not seen.deleted:
            event, date = seen.object, _date_of(seen.object)
            own = seen.at if date is None else date - epoch
            # It is heard of late if it came before the trial, or while the API was down.
            is_late = own < seen.at - _USUAL_DELAY and (own >= 0 or seen.at <= first_listing)
            events.setdefault(
                (event["metadata"]["name"], date, event.get("count")),
                Event(
                    own if is_late else seen.at,
                    _subject_of(event),
                    event.get("type") == "Warning",
                    event.get("reason", ""),
                    event.get("message", ""),
                ),
            )
    return sorted(events.values(), key=lambda event: event.at)


def _date_of(event: Json) -> float | None:
    latest = (event.get("series") or {}).get("lastObservedTime")
    stamp = latest or event.get("lastTimestamp") or event.get("eventTime")
    return datetime.fromisoformat(stamp).timestamp() if stamp else None


def _subject_of(event: Json) -> str:
    subject = event.get("involvedObject", {})
    name = f"{subject.get('kind', '').lower()}/{subject.get('name', '')}"
    namespace = subject.get("namespace") or "default"
    return name if namespace == "default" else f"{name} in {namespace}"
