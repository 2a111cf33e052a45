"""Trying plans until the time is up, and keeping the violations that hold up. No VM, no clock."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from kubefault.progress import log
from kubefault.report.failure_kinds import Kind
from kubefault.search.draft import Data, Draft
from kubefault.search.plans import Plan, Repertoire
from kubefault.search.symptoms import Symptoms, Trials

_REPLAYS = 2
_VARIATION_SHARE = 0.5


@dataclass
class Discovery:
    """`seen` is its replay. `count` includes the plans that failed in the same way later."""

    draft: Draft
    seen: Symptoms
    is_flaky: bool
    count: int = 1


class Exploration:
    """The plans depend only on the seed, and on which of them showed something new."""

    def __init__(self, trials: Trials, repertoire: Repertoire, lab: Data, seed: int) -> None:
        self.plans: dict[Plan, Symptoms] = {}
        self.findings: dict[Kind, Discovery] = {}
        self.false_alarms = 0
        self._trials, self._repertoire, self._lab = trials, repertoire, lab
        self._dice = random.Random(seed)
        self._behaviours: set[str] = set()
        self._novelty: dict[Plan, int] = {}

    def new_findings(self, has_time: Callable[[], bool]) -> Iterator[Discovery]:
        while has_time() and (plan := self._untried_plan()):
            log.info("plan %d: %s", len(self.plans) + 1, self._repertoire.title(plan))
            draft = self._repertoire.draft(plan, self._lab)
            seen = self._trials.screen(draft)
            self._learn_from(plan, seen)
            if seen.verdict == "violated" and (finding := self._examined(draft, seen)):
                yield finding

    def _untried_plan(self) -> Plan | None:
        for _ in range(1000):
            if self._novelty and self._dice.random() < _VARIATION_SHARE:
                [parent] = self._dice.choices(list(self._novelty), list(self._novelty.values()))
                plan = self._repertoire.variation_of(parent, self._dice)
            else:
                plan = self._repertoire.fresh_plan(self._dice)
            if plan not in self.plans:
                return plan
        return None

    def _learn_from(self, plan: Plan, seen: Symptoms) -> None:
        new = seen.behaviours - self._behaviours
        log.info("new behaviours: %d", len(new))
        # To the first plan everything is new, the ordinary life of a pod included.
        if new and self.plans:
            self._novelty[plan] = len(new)
        self._behaviours |= new
        self.plans[plan] = seen

    def _examined(self, draft: Draft, seen: Symptoms) -> Discovery | None:
        if (kind := seen.kind) in self.findings:
            self.findings[kind].count += 1
            return None
        declared = replace(draft.up_to(seen.evidence), reproduces=[seen.known_bug])
        for replay in range(_REPLAYS):
            log.info("replaying it, with its control")
            if (again := self._trials.confirm(declared)).is_reproduced:
                self.findings[kind] = Discovery(declared, again, is_flaky=replay > 0)
                return self.findings[kind]
        self.false_alarms += 1
        return None
