"""What a condition would read of a stored history, and for how long the run recorded that."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from pydantic import TypeAdapter

from kubefault.judge.conditions import BaseCondition, Condition
from kubefault.judge.following import Question
from kubefault.judge.history import Entry, History, KnownBug, Stream, Window
from kubefault.judge.inquiry import Inquiry
from kubefault.schema import as_recorded

# These put on record how far they reach. Any other source just falls silent when no check asks.
_SELF_VOUCHING = ("api", "journal")
# From the end of one check to the start of the next, which no sampler would have noticed.
_SEAM_SECONDS = 1

_CONDITION: TypeAdapter[BaseCondition] = TypeAdapter(Condition)


class Lens(History):
    """For followers to read. It notes the streams that they ask for, and can replace some."""

    def __init__(
        self, history: History, instead: Mapping[Stream, Sequence[Entry]] | None = None
    ) -> None:
        super().__init__()
        self._kinds, self._entries = history._kinds, history._entries
        self._streams.update(history._streams)
        self._streams.update({stream: list(each) for stream, each in (instead or {}).items()})
        self.asked: dict[Stream, None] = {}

    def follow(self, *stream: str) -> Callable[[], list[Entry]]:
        self.asked[stream] = None
        return super().follow(*stream)

    @property
    def unrecorded(self) -> list[Stream]:
        return [stream for stream in self.asked if not self._streams[stream]]


class Sampling:
    """When each sampled source was being looked at."""

    def __init__(self) -> None:
        self._spans: dict[Stream, list[tuple[float, float]]] = defaultdict(list)

    def note(self, condition: BaseCondition, began: float, ended: float) -> None:
        for stream in _sampled_for(condition):
            self._spans[stream].append((began, ended))

    def reach(self, condition: BaseCondition, start: float) -> tuple[float, Stream]:
        """Up to when all of its sources were looked at without a break, and the first to end."""
        ends = [(self._reach(stream, start), stream) for stream in _sampled_for(condition)]
        return min(ends, default=(math.inf, ()))

    def _reach(self, stream: Stream, start: float) -> float:
        reach = start
        for began, ended in sorted(self._spans[stream]):
            if began <= reach + _SEAM_SECONDS:
                reach = max(reach, ended)
        return reach


@as_recorded()
def signature_of(bug: KnownBug) -> BaseCondition | None:
    return _CONDITION.validate_python(bug.shows) if bug.shows else None


def in_words(stream: Stream) -> str:
    match stream:
        case ("api", kind):
            return f"the {kind} objects"
        case ("journal", node, unit):
            return f"the journal of {unit} on {node}"
        case ("shell", node, _):
            return f"this script on {node}"
    return f"the {' '.join(stream)}"


def _sampled_for(condition: BaseCondition) -> Iterator[Stream]:
    lens = Lens(History())
    Inquiry(condition, Question(lens, Window(opened=0, reached=0, until=0, baseline=0), 0))
    return (stream for stream in lens.asked if stream[0] not in _SELF_VOUCHING)
