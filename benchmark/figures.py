"""A measurement with its target, and how it is taken and shown."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """`measured` should be at most `target` times `against`, which has the same unit."""

    name: str
    measured: float
    against: float
    unit: str
    what_against: str
    target: float

    @property
    def is_met(self) -> bool:
        return self.measured <= self.target * self.against

    @property
    def row(self) -> str:
        cells = [
            self.name,
            self._amount(self.measured),
            f"{self._amount(self.against)} {self.what_against}",
            f"{self.measured / self.against:.3f}",
            f"{self.target:.3f}, {'met' if self.is_met else '**missed**'}",
        ]
        return f"| {' | '.join(cells)} |"

    def _amount(self, value: float) -> str:
        return f"{value:.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


def table(figures: Iterable[Figure]) -> str:
    head = ["| Figure | Measured | Against | Ratio | Target |", "| --- | --- | --- | --- | --- |"]
    return "\n".join([*head, *(figure.row for figure in figures)])


def seconds_each(action: Callable[[], object], times: int = 1) -> float:
    """Back to back, so that work which is put off still counts."""
    started = time.monotonic()
    for _ in range(times):
        action()
    return (time.monotonic() - started) / times


def mean_seconds_in_turns(*actions: Callable[[], object], turns: int) -> list[float]:
    """In turns, so that a host whose speed drifts slows them all alike."""
    rounds = [[seconds_each(action) for action in actions] for _ in range(turns)]
    return [sum(times) / turns for times in zip(*rounds, strict=True)]
