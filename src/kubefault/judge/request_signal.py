"""A condition about traffic, read from a history."""

import math
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise

from kubefault.judge.conditions import Requests
from kubefault.judge.following import Follower, Question
from kubefault.judge.history import Request, RequestsRead, TrafficBegan
from kubefault.judge.manners import Manner
from kubefault.judge.readings import Doubt, Reading, Signal, doubted, just_after, reading, watched

# A client that is this much late with a request was held up itself, and may have missed an outage.
MOST_LATENESS = 3


class RequestsFollower(Follower):
    def __init__(self, condition: Requests, question: Question) -> None:
        self._condition, self._question = condition, question
        self._news = question.history.follow("traffic", condition.requests)
        self._requests: list[Request] = []
        self._began: TrafficBegan | None = None
        self._error = ""

    def signal(self, until: float) -> Signal:
        self._catch_up()
        name, start = self._condition.requests, self._question.start
        if self._began is None:
            return [reading(start, None, f"no traffic is called {name}")]
        # Until its first answer, a client was waiting for the server to be there at all.
        sent = list(dropwhile(lambda request: request.failure, self._requests))
        counted = [r for r in sent if self._question.window.opened <= r.at <= until]
        if not counted:
            doubt = Doubt.UNREADABLE if self._error else Doubt.PENDING
            return [Reading(start, None, self._error or f"{name} has sent nothing", doubt)]
        breach, evidence = self._first_breach(counted), account_of(name, counted)
        served = reading(-math.inf, True, evidence, (Manner("requests", "answered"),))
        signal = self._where_unseen(watched([served], start, until), sent, until)
        if breach is None:
            return signal
        failed = reading(breach, False, evidence, (Manner("requests", "failed"),))
        return [r for r in signal if r.at < breach] + watched([failed], max(breach, start), until)

    def _catch_up(self) -> None:
        for entry in self._news():
            if isinstance(entry, TrafficBegan):
                self._began = entry
            elif isinstance(entry, RequestsRead):
                self._requests += entry.requests
                self._error = entry.error

    def _first_breach(self, requests: Sequence[Request]) -> float | None:
        most, longest = self._condition.failed, self._condition.outage
        failures = [request.at for request in requests if request.failure]
        breaches = [] if most is None else failures[most : most + 1]
        if longest is not None:
            breaches += [b + longest for b, ended in outages_in(requests) if ended - b > longest]
        return min(breaches, default=None)

    def _where_unseen(self, signal: Signal, sent: Sequence[Request], until: float) -> Signal:
        """A request that was never sent might have failed, and would count from then on."""
        assert self._began is not None
        question, patience = self._question, self._began.every + MOST_LATENESS
        for earlier, later in pairwise(request.at for request in sent):
            if later - earlier > patience and later > question.window.opened:
                why = f"{self._began.name} sent nothing for {later - earlier:.0f} s"
                ended = later if question.allow_gaps else math.inf
                signal = doubted(signal, just_after(earlier), ended, until, Doubt.GAP, why)
        doubt = Doubt.GAP if self._error else Doubt.UNHEARD
        return doubted(signal, just_after(sent[-1].at), math.inf, until, doubt, self._error)


def outages_in(requests: Sequence[Request]) -> Iterator[tuple[float, float]]:
    """Each from its first failed request to the next that was answered, or else to its last."""
    began = None
    for request in requests:
        if request.failure and began is None:
            began = request.at
        elif not request.failure and began is not None:
            yield began, request.at
            began = None
    if began is not None:
        yield began, requests[-1].at


def account_of(name: str, requests: Sequence[Request]) -> str:
    if not (failures := [request.failure for request in requests if request.failure]):
        return f"all {len(requests)} requests of {name} were answered"
    longest = max(ended - began for began, ended in outages_in(requests))
    return (
        f"{len(failures)} of {len(requests)} requests of {name} failed, for up to {longest:.1f} s "
        f"at a time: {', '.join(dict.fromkeys(failures))}"
    )
