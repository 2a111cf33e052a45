"""How often each test reproduced, and what is different from an earlier run."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from kubefault.report.categories import category_of
from kubefault.report.pooling import total_counts
from kubefault.report.stored import Key, StoredTest, told_apart

_KINDS = ["new violation", "stopped reproducing", "flaky", "newly inconclusive", "no longer run"]


@dataclass(frozen=True)
class Tally:
    """Every repeat of one test on one lab."""

    tests: list[StoredTest]

    @property
    def name(self) -> str:
        return f"{self.tests[0].title} on {self.tests[0].lab}"

    @property
    def verdicts(self) -> Counter[str]:
        return Counter(test.result["verdict"] for test in self.tests)

    @property
    def controls(self) -> Counter[str]:
        return Counter(filter(None, (test.result["control"] for test in self.tests)))

    @property
    def is_flaky(self) -> bool:
        return bool(self.verdicts["violated"] and self.verdicts["held"])

    @property
    def is_undeclared(self) -> bool:
        return any(category_of(test.result) == "new violation" for test in self.tests)

    @property
    def rate(self) -> str:
        """Out of the trials that could tell."""
        violated, unsure = self.verdicts["violated"], self.verdicts["inconclusive"]
        parts = [f"reproduced {violated} of {violated + self.verdicts['held']}"]
        if self.controls:
            parts.append(f"control {self.controls['violated']} of {self.controls.total()}")
        rate = ", ".join([*parts, *[f"{unsure} inconclusive"] * bool(unsure)])
        totals = total_counts([test.result for test in self.tests]).items()
        more = [f"{name} was {each}" for name, each in totals if each.trials > len(self.tests)]
        # A single test's "1 of 1" would only seem to contradict the count with its confirmations.
        return "; ".join(more if more and len(self.tests) == 1 else [rate, *more])


@dataclass(frozen=True)
class Change:
    kind: str
    tally: Tally

    def __str__(self) -> str:
        return f"{self.kind}: {self.tally.name}"


def tallies(tests: Iterable[StoredTest]) -> dict[Key, Tally]:
    repeats = defaultdict(list)
    for test in told_apart(tests):
        if not test.retried and test.result["outcome"] != "skipped":
            repeats[test.key].append(test)
    return {key: Tally(same) for key, same in repeats.items()}


def changes(old: Iterable[StoredTest], new: Iterable[StoredTest]) -> list[Change]:
    before, now = tallies(old), tallies(new)
    heirs = {key: _heirs(key, before, now) for key in before}
    found = [Change("no longer run", before[key]) for key in before if not heirs[key]]
    earlier: defaultdict[Key, list[StoredTest]] = defaultdict(list)
    for key, tally in before.items():
        for heir in heirs[key]:
            earlier[heir] += tally.tests if len(heirs[key]) == 1 else _share(tally, now[heir])
    found += [Change(kind, t) for key, t in now.items() for kind in _kinds(Tally(earlier[key]), t)]
    return sorted(found, key=lambda change: (_KINDS.index(change.kind), change.tally.name))


def _heirs(old: Key, before: Collection[Key], now: Collection[Key]) -> list[Key]:
    """What an earlier test is now. Its run may have had another root folder, or no sources."""
    if old in now:
        return [old]
    namesakes = (key for key in now if key[:2] == old[:2] and key not in before)
    return [key for key in namesakes if _is_same_place(old.source, key.source)]


def _is_same_place(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return not shorter or longer.endswith(f"/{shorter}")


def _share(mixed: Tally, heir: Tally) -> list[StoredTest]:
    """Of earlier results that could be of several tests, those most like this one's."""
    summary = heir.tests[0].result.get("summary")
    alike = [test for test in mixed.tests if test.result.get("summary") == summary]
    return [test for test in alike if heir.verdicts[test.result["verdict"]]] or alike


def _kinds(before: Tally, now: Tally) -> Iterator[str]:
    was = before.verdicts
    if now.is_flaky:
        yield "flaky"
    if now.verdicts["violated"]:
        newly_undeclared = now.is_undeclared and not before.is_undeclared
        if newly_undeclared or (was["held"] and not was["violated"]):
            yield "new violation"
    elif now.verdicts["held"]:
        if was["violated"]:
            yield "stopped reproducing"
    elif was["violated"] or was["held"]:
        yield "newly inconclusive"
