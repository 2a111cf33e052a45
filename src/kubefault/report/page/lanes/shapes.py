"""What a timeline is made of. Times are seconds on the history's clock."""

from dataclasses import dataclass

from kubefault.judge.history import Entry, History


@dataclass(frozen=True)
class Span:
    """`look` is a class of page.css. A span with no length is a moment.

    `detail` shows when the pointer is over it, and so does a label that is not `is_written`.
    """

    start: float
    end: float
    look: str
    label: str
    detail: str = ""
    is_written: bool = True


def moment(at: float, look: str, label: str, detail: str = "", *, is_written: bool = False) -> Span:
    return Span(at, at, look, label, detail, is_written)


@dataclass(frozen=True)
class Lane:
    """Neighbours of one `group` share its heading. A lane with no spans is not drawn."""

    group: str
    name: str
    spans: list[Span]


def length_of(history: History) -> float:
    return max((entry.at for entry in history.of(Entry)), default=0)
