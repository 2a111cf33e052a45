"""Each client's requests, as stretches in which they were answered or failed in one way."""

from collections.abc import Iterator, Sequence

from kubefault.judge.history import Request, RequestsRead, TrafficBegan
from kubefault.judge.request_signal import MOST_LATENESS
from kubefault.report.page.lanes.shapes import Lane, Span
from kubefault.report.stored import StoredTrial


def traffic_lanes(trial: StoredTrial) -> Iterator[Lane]:
    reads = trial.history.of(RequestsRead)
    for began in trial.history.of(TrafficBegan):
        requests = [r for read in reads if read.name == began.name for r in read.requests]
        spans = [_span(stretch, began.every) for stretch in _stretches(requests, began.every)]
        yield Lane("traffic", began.name, spans)


def _stretches(requests: Sequence[Request], every: float) -> list[list[Request]]:
    stretches: list[list[Request]] = []
    for request in requests:
        last = stretches[-1][-1] if stretches else None
        if (
            last
            and last.failure == request.failure
            and request.at - last.at <= every + MOST_LATENESS
        ):
            stretches[-1].append(request)
        else:
            stretches.append([request])
    return stretches


def _span(stretch: Sequence[Request], every: float) -> Span:
    first, slowest = stretch[0], max(request.seconds for request in stretch)
    look, fate = ("failed", "failed") if first.failure else ("running", "answered")
    detail = first.failure or f"the slowest in {slowest:.2f} s"
    return Span(first.at, stretch[-1].at + every, look, f"{len(stretch)} {fate}", detail)
