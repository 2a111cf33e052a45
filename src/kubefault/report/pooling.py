"""Repeats of one test on one lab are judged together."""

from collections import defaultdict
from collections.abc import Sequence

from kubefault.judge.blame import Counts
from kubefault.run.results import Result

_JUDGED = ("verdict", "outcome", "reason")


def pooled(results: Sequence[Result]) -> list[Result]:
    """One that the others overrule keeps its own judgement under `alone`."""
    own = [_alone(result) for result in results]
    repeats: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    for result in own:
        repeats[_key(result)].append(result)
    return [_among(result, repeats[_key(result)]) for result in own]


def total_counts(results: Sequence[Result]) -> dict[str, Counts]:
    """For each check that was violated in any of them."""
    parts: dict[str, list[Counts]] = defaultdict(list)
    for result in results:
        for name, counts in result.get("counts", {}).items():
            parts[name].append(Counts(**counts))
    totals = {name: Counts.total(each) for name, each in parts.items()}
    return {name: total for name, total in totals.items() if total.violated}


def _among(result: Result, repeats: Sequence[Result]) -> Result:
    totals = total_counts(repeats)
    blamed = [name for name in result.get("blamed", []) if name in totals]
    if blamed and all(totals[name].violated_in_controls for name in blamed):
        reason = f"{blamed[0]} fails without the fault too (in all repeats, {totals[blamed[0]]})"
        return _overruled(result, "inconclusive", "error", reason)
    if result["verdict"] == "inconclusive":
        for name, counts in result.get("counts", {}).items():
            total = totals.get(name, Counts())
            if counts["violated"] and total.confirmations and not total.violated_in_controls:
                reason = f"{name}: another repeat confirmed it (in all repeats, {total})"
                return _overruled(result, "violated", "failed", reason)
    return result


def _overruled(result: Result, *judged: str) -> Result:
    alone = {key: result[key] for key in _JUDGED}
    return result | dict(zip(_JUDGED, judged, strict=True)) | {"alone": alone}


def _alone(result: Result) -> Result:
    own: Result = result.get("alone", {})
    return {key: value for key, value in result.items() if key != "alone"} | own


def _key(result: Result) -> tuple[str, ...]:
    return result["id"], result.get("source", "")
