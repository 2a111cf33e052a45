"""Which findings of a census count as left behind, and how they are told."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from kubefault.judge.history import CensusTaken, Json, Leftover, LeftoverKind

# Normal cleanup is over well within this; what lasts longer has been left behind.
SETTLE_SECONDS = 20


class Settling:
    def __init__(self) -> None:
        self._since: dict[Leftover, float] = {}

    def lasting(self, census: CensusTaken) -> list[Leftover]:
        """Those findings of the next census that have outlasted normal cleanup."""
        # A busy guest is slow to answer. A finding may date from the last moment of one census
        # and be gone just after the first moment of the next.
        ended = census.at + census.seconds
        self._since = {leftover: self._since.get(leftover, ended) for leftover in census.found}
        return [f for f in census.found if census.at - self._since[f] >= SETTLE_SECONDS]


def settled(censuses: Iterable[CensusTaken]) -> list[tuple[CensusTaken, list[Leftover]]]:
    settling = Settling()
    return [(census, settling.lasting(census)) for census in censuses]


def describe(found: list[Leftover]) -> str:
    if not found:
        return "no leftovers"
    counts = Counter(leftover.kind for leftover in found)
    tally = ", ".join(f"{counts[k]} {k}" for k in get_args(LeftoverKind) if counts[k])
    return f"left behind: {tally}; the first is {found[0]}"


def short_name(pod: Json) -> str:
    metadata = pod["metadata"]
    return f"{metadata['namespace']}/{metadata['name']}".removeprefix("default/")
