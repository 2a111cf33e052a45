"""A trial as lanes of spans, ready for the macro in timeline.html."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from kubefault.report.page.lanes import LANE_MAKERS
from kubefault.report.page.lanes.shapes import Lane, Span
from kubefault.report.stored import StoredTrial

_MOST_LANES = 40
_MOST_SPANS = 200


@dataclass(frozen=True)
class Group:
    """`left_out` says what there was no room for."""

    title: str
    lanes: list[Lane]
    left_out: str


def lanes_of(trial: StoredTrial) -> list[Lane]:
    return [lane for make in LANE_MAKERS for lane in make(trial) if lane.spans]


def grouped(lanes: Iterable[Lane]) -> list[Group]:
    return [_group(title, list(same)) for title, same in groupby(lanes, lambda lane: lane.group)]


def ticks_for(seconds: float) -> range:
    step = next((step for step in (5, 10, 30, 60, 120, 300, 900) if seconds <= 7 * step), 3600)
    return range(0, int(seconds), step)


def _group(title: str, lanes: list[Lane]) -> Group:
    drawn = [replace(lane, spans=_thinned(lane.spans)) for lane in lanes[:_MOST_LANES]]
    shown, known = (sum(len(lane.spans) for lane in each) for each in (drawn, lanes))
    left_out = f"{shown} of {known} marks are drawn, in {len(drawn)} of {len(lanes)} lanes"
    return Group(title, drawn, left_out if shown < known else "")


def _thinned(spans: list[Span]) -> list[Span]:
    """Each look by itself, so that one warning is not lost among a thousand other marks."""
    alike = defaultdict(list)
    for span in spans:
        alike[span.look, span.is_written].append(span)
    kept = {span for same in alike.values() for span in same[:: -(-len(same) // _MOST_SPANS)]}
    return [span for span in spans if span in kept]
