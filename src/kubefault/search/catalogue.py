"""Which of the bundled scenarios' known bugs a finding looks like."""

import re
from collections.abc import Collection, Iterator

from kubefault.host.bundled import SCENARIOS
from kubefault.judge.conditions import CONDITION_KINDS, BaseCondition, Event, Journal
from kubefault.judge.history import Checked, ObjectSeen
from kubefault.report.stored import StoredTrial
from kubefault.scenario.loader import load
from kubefault.scenario.model import Reproduces, Scenario
from kubefault.scenario.steps import CheckStep
from kubefault.search.draft import Draft


def lookalikes(trial: StoredTrial, finding: Draft) -> list[str]:
    """Those that share a fault and a kind of symptom with it, and whose signature it has shown.

    Only lines and events count. The rest of a signature is about that scenario's own pods.
    """
    journal = "\n".join(text for name, text in trial.logs() if name.endswith("/journal.log"))
    events = "\n".join(
        seen.object.get(key, "")
        for seen in trial.history.of(ObjectSeen)
        if seen.resource == "event"
        for key in ("type", "reason", "message")
    )

    def has(sign: Journal | Event) -> bool:
        where = (sign.journal, journal) if isinstance(sign, Journal) else (sign.event, events)
        return re.search(*where, re.MULTILINE) is not None

    declared = {
        name for bug in Scenario.model_validate(finding.data).reproduces for name in bug.checks
    }
    failed = [check for check in trial.history.of(Checked) if check.name in declared]
    symptoms = {CONDITION_KINDS[manner.condition] for check in failed for manner in check.manners}
    candidates = _signatures(finding.faults, symptoms)
    found = (name for name, signs in candidates if signs and all(map(has, signs)))
    return list(dict.fromkeys(found))


def _signatures(
    faults: Collection[str], symptoms: set[type[BaseCondition]]
) -> Iterator[tuple[str, list[Journal | Event]]]:
    for file in sorted(SCENARIOS.glob("*/*.yaml")):
        for scenario in load(file).values():
            if set(Draft.of(scenario).faults).isdisjoint(faults):
                continue
            for bug in scenario.reproduces:
                if bug.shows and symptoms & _symptoms(scenario, bug):
                    leaves = bug.shows.leaves()
                    yield file.stem, [s for s in leaves if isinstance(s, Journal | Event)]


def _symptoms(scenario: Scenario, bug: Reproduces) -> set[type[BaseCondition]]:
    failing = [s for s in scenario.steps if isinstance(s, CheckStep) and s.check in bug.checks]
    return {type(leaf) for check in failing for leaf in check.condition.leaves()}
