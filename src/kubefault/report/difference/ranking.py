"""Putting differences in order. Nothing here knows the words of any bug."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kubefault.report.difference.focus import Focus
from kubefault.report.difference.sightings import LEFT_BEHIND, Severity, Sighting

_SEVERITY = {Severity.ROUTINE: 0, Severity.NOTABLE: 1.5, Severity.WARNING: 3, Severity.ERROR: 4}
_NAMES_THE_SUBJECT = 2.5
_BESIDE_THE_SUBJECT = 1.5
_THE_FINDING = 5
# Shared by the complaints of one source: a program that seldom complains is worth hearing.
_SOURCES_SHARE = 2
# Of each source, about the subject. Those that follow are often its consequences.
_FIRST_ERROR = 1.5
_USUAL_HEADLINE = -2
_BYSTANDER = -2
_AT_THE_BREACH = 1
_SECONDS_TO_HALVE = 20
_ALSO_WHERE_IT_HELD = -4
# One error is retold by the runtime, the kubelet and an event, and should take one place.
_RETOLD = -5
_SAME_SOURCE = -0.6
_CHOSEN_WITH_CARE = 30
_CANDIDATES = 300


@dataclass(frozen=True)
class Difference:
    """The first of `count` sightings that have one template."""

    first: Sighting
    count: int


def ranked(
    sightings: Iterable[Sighting],
    focus: Focus,
    usual: Iterable[Sighting],
    harmless: Collection[str],
) -> list[Difference]:
    """The most telling first. `harmless` are the templates of trials that held."""
    groups = defaultdict(list)
    for each in sorted(sightings, key=lambda each: each.at):
        groups[each.template].append(each)
    headlines = {each.headline for each in usual} - {""}
    complaints = Counter(each.source for each, *_ in groups.values() if _is_complaint(each))
    scores, erred = {}, set()
    for template, alike in groups.items():
        finding = list(filter(focus.is_the_finding, alike))
        about = list(filter(focus.is_named_in, alike))
        first = (finding or about or alike)[0]
        is_beside = not about and _is_complaint(first) and any(map(focus.is_named_beside, alike))
        distance = min(abs(first.at - breach) for breach in focus.breaches)
        score = (
            _SEVERITY[first.severity]
            + _NAMES_THE_SUBJECT * bool(about)
            + _THE_FINDING * bool(finding)
            + _BESIDE_THE_SUBJECT * is_beside
            + _AT_THE_BREACH / (1 + distance / _SECONDS_TO_HALVE)
            + _USUAL_HEADLINE * (first.headline in headlines)
            + _BYSTANDER * focus.is_of_a_bystander(first)
            + _ALSO_WHERE_IT_HELD * (template in harmless)
        )
        if first.severity is Severity.ERROR:
            score += _SOURCES_SHARE / math.sqrt(complaints[first.source] or 1)
            if (about or is_beside) and first.source not in erred and template not in harmless:
                erred.add(first.source)
                score += _FIRST_ERROR
        scores[Difference(first, len(alike))] = score
    order = sorted(scores, key=lambda each: -scores[each])
    return [*_varied(order[:_CANDIDATES], scores), *order[_CANDIDATES:]]


def _is_complaint(sighting: Sighting) -> bool:
    return sighting.severity >= Severity.WARNING and sighting.origin.endswith(".log")


def _varied(candidates: Sequence[Difference], scores: dict[Difference, float]) -> list[Difference]:
    """Each next one is the best, after what it repeats of those before is counted against it."""
    phrases = {each: _phrases(each.first) for each in candidates}
    retold = dict.fromkeys(candidates, 0.0)
    sources: Counter[str] = Counter()
    chosen: list[Difference] = []

    def worth(each: Difference) -> float:
        return scores[each] + _RETOLD * retold[each] + _SAME_SOURCE * sources[each.first.source]

    while retold and len(chosen) < _CHOSEN_WITH_CARE:
        chosen.append(best := max(retold, key=worth))
        del retold[best]
        sources[best.first.source] += 1
        for each in retold:
            fewest = min(len(phrases[each]), len(phrases[best])) or 1
            retold[each] = max(retold[each], len(phrases[each] & phrases[best]) / fewest)
    return [*chosen, *retold]


def _phrases(sighting: Sighting) -> set[tuple[str, str]]:
    """Leftovers retell each other, and not the error that has the same path in it."""
    if sighting.source == LEFT_BEHIND:
        return {(LEFT_BEHIND, "")}
    words = re.findall(r"[a-z]{2,}", sighting.template.lower())
    return set(pairwise(words))
