"""The headings under which reports list results."""

from kubefault.judge.verdict import NOT_REPRODUCED
from kubefault.run.results import AttemptResult


def category_of(result: AttemptResult) -> str:
    """The outcome, split by what its reader has to do about it."""
    if result.get("interrupted"):
        return "interrupted"
    if result["outcome"] == "error":
        never_started = result["lab"]["runtime"] is None
        return "lab error" if result.get("lab_error") or never_started else "inconclusive"
    if result["outcome"] == "failed" and result["verdict"] == "violated":
        return "new violation"
    if result["outcome"] == "failed" and _missed_a_known_bug(result):
        return NOT_REPRODUCED
    return result["outcome"]


def _missed_a_known_bug(result: AttemptResult) -> bool:
    if "not_reproduced" in result:
        return bool(result["not_reproduced"])
    # A run that was stored before that key existed says so only in words.
    return result["reason"].startswith(NOT_REPRODUCED)
