"""Repeats of one test on one lab are judged together."""

from collections import defaultdict
from collections.abc import Sequence

from kubefault.judge.blame import Counts
from kubefault.judge.verdict import Outcome, Verdict
from kubefault.run.results import AttemptResult, Ruling


def pooled(results: Sequence[AttemptResult]) -> list[AttemptResult]:
    """One that the others overrule keeps its own judgement under `alone`."""
    own = [_alone(result) for result in results]
    repeats: dict[tuple[str, ...], list[AttemptResult]] = defaultdict(list)
    for result in own:
        repeats[_key(result)].append(result)
    return [_among(result, repeats[_key(result)]) for result in own]


def total_counts(results: Sequence[AttemptResult]) -> dict[str, Counts]:
    """For each check that was violated in any of them."""
    parts: dict[str, list[Counts]] = defaultdict(list)
    for result in results:
        for name, counts in result.get("counts", {}).items():
            parts[name].append(Counts(**counts))
    totals = {name: Counts.total(each) for name, each in parts.items()}
    return {name: total for name, total in totals.items() if total.violated}


def _among(result: AttemptResult, repeats: Sequence[AttemptResult]) -> AttemptResult:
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


def _overruled(
    result: AttemptResult, verdict: Verdict, outcome: Outcome, reason: str
) -> AttemptResult:
    alone = Ruling(verdict=result["verdict"], outcome=result["outcome"], reason=result["reason"])
    return {**result, "verdict": verdict, "outcome": outcome, "reason": reason, "alone": alone}


def _alone(result: AttemptResult) -> AttemptResult:
    own = result.copy()
    if ruling := own.pop("alone", None):
        own["verdict"], own["outcome"] = ruling["verdict"], ruling["outcome"]
        own["reason"] = ruling["reason"]
    return own


def _key(result: AttemptResult) -> tuple[str, ...]:
    return result["id"], result.get("source", "")
