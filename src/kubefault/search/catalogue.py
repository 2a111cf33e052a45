"""Which of the bundled scenarios' known bugs a finding looks like."""

import re
from collections.abc import Collection, Iterator

from kubefault.bundled import SCENARIOS
from kubefault.history import ObjectSeen
from kubefault.observe.conditions import Event, Journal
from kubefault.report.stored import StoredTrial
from kubefault.scenario.loader import load
from kubefault.search.draft import Draft


def lookalikes(trial: StoredTrial, faults: Collection[str]) -> list[str]:
    """Those that share a fault with it, and whose signature's lines and events it has all had.

    The rest of a signature is about that scenario's own pods, and cannot be looked for elsewhere.
    """
    journal = "\n".join(text for name, text in trial.logs() if name.endswith("/journal.log"))
    events = "\n".join(
        f"{seen.object.get('reason')}\n{seen.object.get('message')}"
        for seen in trial.history.of(ObjectSeen)
        if seen.resource == "event"
    )

    def has(sign: Journal | Event) -> bool:
        where = (sign.journal, journal) if isinstance(sign, Journal) else (sign.event, events)
        return re.search(*where, re.MULTILINE) is not None

    found = (name for name, signs in _signatures(faults) if signs and all(map(has, signs)))
    return list(dict.fromkeys(found))


def _signatures(faults: Collection[str]) -> Iterator[tuple[str, list[Journal | Event]]]:
    for file in sorted(SCENARIOS.glob("*/*.yaml")):
        for scenario in load(file).values():
            if not set(Draft.of(scenario).faults).isdisjoint(faults):
                for shows in filter(None, (bug.shows for bug in scenario.reproduces)):
                    yield file.stem, [s for s in shows.leaves() if isinstance(s, Journal | Event)]
