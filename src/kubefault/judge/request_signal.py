"""A condition about traffic, read from a history."""

import math
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, zip_longest

from kubefault.judge.conditions import Requests
from kubefault.judge.departure import Departure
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
        self._all_requests: list[Request] = []
        self._requests: list[Request] = []
        self._began: TrafficBegan | None = None
        self._departure: Departure | None = None
        self._last_error = self._error = ""

    def signal(self, until: float) -> Signal:
        self._catch_up()
        self._set_aside_a_teardown()
        name, start = self._condition.requests, self._question.start
        if self._began is None:
            return [reading(start, None, f"no traffic is called {name}")]
        # Until its first answer, a client was waiting for the server to be there at all.
        sent = list(dropwhile(lambda request: request.failure, self._requests))
        counted = [r for r in sent if self._question.window.opened <= r.at <= until]
        if not counted:
            doubt = Doubt.UNREADABLE if self._error else Doubt.PENDING
            return [Reading(start, None, self._error or f"{name} has sent nothing", doubt)]
        breach, evidence = self._first_breach(counted), account_of(name, counted, self._patience)
        served = reading(-math.inf, True, evidence, (Manner("requests", "answered"),))
        signal = self._where_unanswered(watched([served], start, until), counted, breach, until)
        signal = self._where_unseen(signal, sent, until)
        signal = self._where_unfinished(signal, counted, until)
        if breach is None:
            return signal
        failed = reading(breach, False, evidence, (Manner("requests", "failed"),))
        return [r for r in signal if r.at < breach] + watched([failed], max(breach, start), until)

    @property
    def _patience(self) -> float:
        assert self._began is not None
        return self._began.every + MOST_LATENESS

    def _catch_up(self) -> None:
        for entry in self._news():
            if isinstance(entry, TrafficBegan):
                self._began = entry
                self._departure = Departure(entry.name, self._question.history)
            elif isinstance(entry, RequestsRead):
                self._all_requests += entry.requests
                self._last_error = entry.error

    def _set_aside_a_teardown(self) -> None:
        """A pod that is going loses its own network. Only a later answer shows that it had not."""
        leaving = self._departure.moment() if self._departure else math.inf
        requests, kept = self._all_requests, len(self._all_requests)
        while kept and (last := requests[kept - 1]).failure and last.at + last.seconds >= leaving:
            kept -= 1
        self._requests, self._error = requests[:kept], self._last_error
        if kept < len(requests):
            name = self._condition.requests
            self._error = f"the requests of {name} failed while its own pod was being torn down"

    def _first_breach(self, requests: Sequence[Request]) -> float | None:
        most, longest = self._condition.failed, self._condition.outage
        failures = [request.at for request in requests if request.failure]
        breaches = [] if most is None else failures[most : most + 1]
        if longest is not None:
            outages = outages_in(requests, self._patience)
            breaches += [began + longest for began, ended in outages if ended - began > longest]
        return min(breaches, default=None)

    def _where_unanswered(
        self, signal: Signal, counted: Sequence[Request], breach: float | None, until: float
    ) -> Signal:
        """Every limit is kept before the first request. That is not what an `eventually` awaits."""
        question = self._question
        since = [request for request in counted if request.at >= question.start]
        if question.is_always or question.is_denied or (not since and breach is None):
            return signal
        answered = next((request.at for request in since if not request.failure), math.inf)
        doubt = Doubt.UNREADABLE if answered == math.inf and breach is None else Doubt.PENDING
        why = f"no request of {self._condition.requests} has been answered yet"
        return doubted(signal, question.start, answered, until, doubt, why)

    def _where_unseen(self, signal: Signal, sent: Sequence[Request], until: float) -> Signal:
        """A request that was never sent might have failed, and would count from then on."""
        question = self._question
        for earlier, later in pairwise(request.at for request in sent):
            if later - earlier > self._patience and later > question.window.opened:
                why = f"{self._condition.requests} sent nothing for {later - earlier:.0f} s"
                ended = later if question.allow_gaps else math.inf
                signal = doubted(signal, just_after(earlier), ended, until, Doubt.GAP, why)
        # Not a gap, which could be allowed: a client that has ended does not come back.
        doubt = Doubt.UNREADABLE if self._error else Doubt.UNHEARD
        return doubted(signal, just_after(sent[-1].at), math.inf, until, doubt, self._error)

    def _where_unfinished(self, signal: Signal, counted: Sequence[Request], until: float) -> Signal:
        """An outage is not short for having been cut off by the window. Later requests tell."""
        if (longest := self._condition.outage) is None or not counted[-1].failure:
            return signal
        *_, (began, latest) = outages_in(counted, self._patience)
        if latest - began > longest:
            return doubted(signal, began, math.inf, until, Doubt.PENDING, "an outage has begun")
        since = [request for request in self._requests if request.at >= began]
        _, ended = next(outages_in(since, self._patience))
        is_open = all(request.failure for request in since)
        if ended - began > longest or (is_open and self._error):
            why = f"an outage of {self._condition.requests} was not over when the window closed"
            return doubted(signal, began, math.inf, until, Doubt.UNREADABLE, why)
        return doubted(signal, began, math.inf, until, Doubt.UNHEARD) if is_open else signal


def outages_in(requests: Sequence[Request], patience: float) -> Iterator[tuple[float, float]]:
    """Each from its first failed request to the next that was answered, or else to its last.

    The time for which the client was held up is no part of one.
    """
    began = None
    for request, following in zip_longest(requests, requests[1:]):
        if not request.failure:
            continue
        began = request.at if began is None else began
        is_last = following is None or following.at - request.at > patience
        if is_last or not following.failure:
            yield began, request.at if is_last else following.at
            began = None


def account_of(name: str, requests: Sequence[Request], patience: float) -> str:
    if not (failures := [request.failure for request in requests if request.failure]):
        return f"all {len(requests)} requests of {name} were answered"
    longest = max(ended - began for began, ended in outages_in(requests, patience))
    return (
        f"{len(failures)} of {len(requests)} requests of {name} failed, for up to {longest:.1f} s "
        f"at a time: {', '.join(dict.fromkeys(failures))}"
    )
