"""Finding the sweeps among a run's tests: scenarios whose variants each set one trap."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kubefault.errors import InvalidInput
from kubefault.faults.traps import When
from kubefault.judge.history import Ended, TrapSprung, Trouble
from kubefault.judge.proofs import violated_checks
from kubefault.report.categories import category_of
from kubefault.report.failure_kinds import Kind, kind_of
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTest
from kubefault.scenario.steps import FaultStep

NEVER_REACHED = "never reached"


@dataclass(frozen=True)
class Strike:
    """What a test's history says of its trap, which is the step at `index`."""

    index: int
    step: FaultStep
    when: When
    is_unreached: bool
    kind: Kind


@dataclass(frozen=True)
class Moment:
    """With no `strike`, the test did not get as far as its trap."""

    test: StoredTest
    strike: Strike | None

    @property
    def state(self) -> str:
        category = category_of(self.test.result)
        is_unreached = category == "inconclusive" and self.strike and self.strike.is_unreached
        return NEVER_REACHED if is_unreached else category

    @property
    def kind(self) -> Kind | None:
        is_failure = self.test.result["verdict"] == "violated"
        return self.strike.kind if self.strike and is_failure else None


@dataclass(frozen=True)
class Sweep:
    moments: Sequence[Moment]

    @property
    def name(self) -> str:
        test = self.moments[0].test
        source = f" ({test.key.source})" if test.has_namesake and test.key.source else ""
        return f"{test.result['scenario']}{source} on {test.lab}"

    @property
    def counts(self) -> list[tuple[str, int]]:
        return Counter(moment.state for moment in self.moments).most_common()

    @property
    def failures(self) -> dict[Kind, list[Moment]]:
        """In the order in which each kind first comes."""
        alike = defaultdict(list)
        for moment in self.moments:
            if moment.kind is not None:
                alike[moment.kind].append(moment)
        return dict(alike)


class SweepFinder:
    """Each history is read once, so that it can be asked again after every test."""

    def __init__(self) -> None:
        self._strikes: dict[Path | None, list[Strike] | None] = {}

    def among(self, tests: Iterable[StoredTest]) -> Iterator[Sweep]:
        scenarios = defaultdict(list)
        for test in tests:
            if test.result["variant"] and not test.retried and test.result["outcome"] != "skipped":
                scenarios[test.result["scenario"], test.key.source, test.lab].append(test)
        for variants in scenarios.values():
            if len(variants) > 1 and (moments := self._moments_of(variants)):
                yield Sweep(_in_order(moments))

    def _moments_of(self, variants: Sequence[StoredTest]) -> list[Moment]:
        moments = []
        for test in variants:
            if test.folder not in self._strikes:
                self._strikes[test.folder] = _strikes_of(test)
            if (strikes := self._strikes[test.folder]) is not None and len(strikes) != 1:
                return []
            moments.append(Moment(test, strikes[0] if strikes else None))
        struck = [moment.strike for moment in moments if moment.strike]
        is_one_step = len({strike.index for strike in struck}) == 1
        return moments if is_one_step and len({str(s.when) for s in struck}) > 1 else []


def _strikes_of(test: StoredTest) -> list[Strike] | None:
    """None if it ended too soon to tell."""
    if (trial := test.trial()) is None:
        return None
    try:
        history, control = trial.history, test.control()
        kind = kind_of(history, control.history if control else None)
    except InvalidInput:
        return None
    is_whole = bool(history.of(Ended)) and not history.of(Trouble)
    is_unreached = is_whole and not (history.of(TrapSprung) or violated_checks(history))
    strikes = [
        Strike(ran.index, ran.step, ran.step.trap, is_unreached, kind)
        for ran in steps_of(history)
        if isinstance(ran.step, FaultStep) and ran.step.trap and ran.step.is_cause
    ]
    return strikes if strikes or is_whole else None


def _in_order(moments: Sequence[Moment]) -> list[Moment]:
    """By the numbers that their names begin with: workers and resumed runs finish out of turn."""

    def number(moment: Moment) -> int:
        found = re.match(r"[0-9]{1,9}", moment.test.result["variant"] or "")
        return int(found[0]) if found else 0

    return sorted(moments, key=number)
