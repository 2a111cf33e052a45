"""Kubernetes events, in a lane for each object that they are about."""

from collections import defaultdict
from collections.abc import Iterator

from kubefault.report.events import events_of
from kubefault.report.page.lanes.shapes import Lane, Span, moment
from kubefault.report.stored import StoredTrial


def event_lanes(trial: StoredTrial) -> Iterator[Lane]:
    spans: dict[str, list[Span]] = defaultdict(list)
    warned = set()
    for event in events_of(trial.history):
        if event.at >= 0:
            look = "warning" if event.is_warning else "normal"
            is_news = event.is_warning and (event.about, event.reason) not in warned
            spans[event.about].append(
                moment(event.at, look, event.reason, event.message, is_written=is_news)
            )
            if is_news:
                warned.add((event.about, event.reason))
    # Those with a warning come first, since a timeline has room for only so many.
    troubled = {about for about, _ in warned}
    for about in sorted(spans, key=lambda about: about not in troubled):
        yield Lane("events", about, spans[about])
