"""A measurement with its aim, and how it is taken and shown."""

import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from kubefault.errors import KubefaultError
from kubefault.progress import stage

REPORTS = Path("reports/benchmark")


class CannotMeasure(KubefaultError):
    """A part has no figure that means anything."""


@dataclass(frozen=True)
class Figure:
    """`measured` should be at most `aim` times `against`, or else `at_least` that."""

    name: str
    measured: float
    against: float
    unit: str
    what_against: str
    aim: float
    at_least: bool = False

    @property
    def is_met(self) -> bool:
        bound = self.aim * self.against
        return self.measured >= bound if self.at_least else self.measured <= bound

    @property
    def row(self) -> str:
        cells = [
            self.name,
            self._amount(self.measured),
            f"{self._amount(self.against)} {self.what_against}",
            f"{self.measured / self.against:.3f}",
            f"at {'least' if self.at_least else 'most'} {self.aim:g}, "
            + ("met" if self.is_met else "**missed**"),
        ]
        return f"| {' | '.join(cells)} |"

    def _amount(self, value: float) -> str:
        return f"{value:.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


def report(parts: Mapping[str, Callable[[], Iterable[Figure]]]) -> int:
    """Runs every part and prints the table. A missed aim does not change the exit status."""
    figures: list[Figure] = []
    failures = []
    try:
        for name, part in parts.items():
            try:
                with stage(f"measuring `{name}`"):
                    figures += part()
            except Exception as error:  # the other parts' minutes are not to be lost
                if not isinstance(error, KubefaultError):
                    traceback.print_exc()
                failures.append(f"`{name}` could not measure: {error}")
    finally:
        print(table(figures), *failures, sep="\n")
    return 1 if failures else 0


def table(figures: Iterable[Figure]) -> str:
    head = ["| Figure | Measured | Against | Ratio | Aim |", "| --- | --- | --- | --- | --- |"]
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
