"""Which findings of a census count as left behind, and how they are told."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import get_args

from kubefault.judge.history import CensusTaken, Json, Leftover, LeftoverKind

# Normal cleanup is over well within this; what lasts longer has been left behind.
SETTLE_SECONDS = 20


def settled(censuses: Iterable[CensusTaken]) -> Iterator[tuple[CensusTaken, list[Leftover]]]:
    """Each census, with those of its findings that have outlasted normal cleanup."""
    since: dict[Leftover, float] = {}
    for census in censuses:
        # A busy guest is slow to answer. A finding may date from the last moment of one census
        # and be gone just after the first moment of the next.
        ended = census.at + census.seconds
        since = {leftover: since.get(leftover, ended) for leftover in census.found}
        yield census, [f for f in census.found if census.at - since[f] >= SETTLE_SECONDS]


def describe(found: list[Leftover]) -> str:
    if not found:
        return "no leftovers"
    counts = Counter(leftover.kind for leftover in found)
    tally = ", ".join(f"{counts[k]} {k}" for k in get_args(LeftoverKind) if counts[k])
    return f"left behind: {tally}; the first is {found[0]}"


def short_name(pod: Json) -> str:
    metadata = pod["metadata"]
    return f"{metadata['namespace']}/{metadata['name']}".removeprefix("default/")
