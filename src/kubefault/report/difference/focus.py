"""What the violated checks are about, and when they failed. A declared bug has no say in it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from kubefault.judge.conditions import selection_of
from kubefault.judge.history import Checked, History, Json, ObjectSeen
from kubefault.judge.proofs import first_cause
from kubefault.judge.selection import Selection, uid_on_node
from kubefault.report.breaches import breach_of
from kubefault.report.difference.sightings import LEFT_BEHIND, Sighting, unescaped
from kubefault.report.steps import steps_of
from kubefault.scenario.steps import CheckStep

_SAME_BREATH = 0.1
_ID = re.compile(r"\b[0-9a-f]{64}\b")
_WORD = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_UID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Focus:
    """`names` are the checks' objects' own, their UIDs and IDs, and the IDs in the `evidence`."""

    cause: float
    breaches: Sequence[float]
    end: float
    evidence: str
    names: frozenset[str]
    mentions: Mapping[str, Sequence[float]]
    """By journal, when a line had one of the names, in order."""

    @classmethod
    def of(cls, history: History, failed: Sequence[Checked], seen: Sequence[Sighting]) -> Self:
        steps = {r.step.check: r.step for r in steps_of(history) if isinstance(r.step, CheckStep)}
        breaches = [
            breach_of(steps[c.name], c, history) if c.name in steps else c.at for c in failed
        ]
        leaves = [x for c in failed if c.name in steps for x in steps[c.name].condition.leaves()]
        names = set(_names(history, list(filter(None, map(selection_of, leaves)))))
        evidence = "\n".join(check.evidence for check in failed)
        names.update(_ids(evidence))
        # A runtime names a pod once, beside the ID of its sandbox, and from then on only the ID.
        naming = (each.text for each in seen if names.intersection(_words(each.text)))
        names |= {found for text in naming for found in _ID.findall(text)}
        mentions = defaultdict(list)
        for each in seen:
            is_timed = each.is_dated and each.origin.endswith("/journal.log")
            if is_timed and not names.isdisjoint(_words(each.text)):
                mentions[each.origin].append(each.at)
        end = max(check.at for check in failed)
        cause = first_cause(history) or 0
        cause = cause if cause <= end else 0
        return cls(cause, breaches, end, evidence, frozenset(names), mentions)

    def is_the_finding(self, sighting: Sighting) -> bool:
        """The very leftover that a check complains of. Often no line of any log names it."""
        return sighting.source == LEFT_BEHIND and sighting.text in self.evidence

    def is_named_in(self, sighting: Sighting) -> bool:
        return not self.names.isdisjoint(_words(f"{sighting.source} {sighting.text}"))

    def is_of_a_bystander(self, sighting: Sighting) -> bool:
        """The control plane's containers complain whenever the machine is slow."""
        is_system = sighting.source.startswith("kube-system/")
        return is_system and self.names.isdisjoint(_words(sighting.source))

    def is_named_beside(self, sighting: Sighting) -> bool:
        """An error often leaves it to the line before or after to say what was being handled."""
        times = self.mentions.get(sighting.origin, ())
        first = bisect_left(times, sighting.at - _SAME_BREATH)
        is_near = first < len(times) and times[first] <= sighting.at + _SAME_BREATH
        return sighting.is_dated and is_near


def _words(text: str) -> list[str]:
    return [*_WORD.findall(text), *_ids(text)]


def _ids(text: str) -> list[str]:
    text = unescaped(text)
    return [*_UID.findall(text.replace("_", "-")), *_ID.findall(text)]


def _names(history: History, selections: Sequence[Selection]) -> Iterator[str]:
    """Checks that name no pod are taken to be about the test's own."""
    objects = [seen for seen in history.of(ObjectSeen) if seen.resource != "event"]
    named = [
        seen
        for seen in objects
        if any(each.kind == seen.resource and each.covers(seen.object) for each in selections)
    ]
    if not any(seen.resource == "pod" for seen in named):
        pods = (seen for seen in objects if seen.resource == "pod")
        named += [s for s in pods if s.object["metadata"].get("namespace") != "kube-system"]
    for seen in named:
        yield seen.object["metadata"]["name"]
        if seen.resource == "pod":
            yield from (uid_on_node(seen.object), *_container_ids(seen.object))


def _container_ids(pod: Json) -> Iterator[str]:
    for key in ("initContainerStatuses", "containerStatuses"):
        for container in pod.get("status", {}).get(key, []):
            yield from _ID.findall(container.get("containerID", ""))
