"""The headings under which reports list results."""

from kubefault.judge.verdict import NOT_REPRODUCED
from kubefault.run.results import Result


def category_of(result: Result) -> str:
    """The outcome, split by what its reader has to do about it."""
    match result:
        case {"outcome": "error"}:
            never_started = result["lab"]["runtime"] is None
            return "lab error" if result.get("lab_error") or never_started else "inconclusive"
        case {"outcome": "failed", "verdict": "violated"}:
            return "new violation"
        case {"outcome": "failed", "reason": str(reason)} if reason.startswith(NOT_REPRODUCED):
            return NOT_REPRODUCED
    return str(result["outcome"])
