"""The moment at which a violated check failed."""

from itertools import dropwhile

from kubefault.judge.findings import first_sighting
from kubefault.judge.history import Checked, History
from kubefault.judge.readings import Doubt, negated
from kubefault.run.windows import inquiry_of
from kubefault.scenario.steps import CheckStep


def breach_of(check: CheckStep, checked: Checked, history: History) -> float:
    """The end of the window for an `eventually`, or if the history is too old to tell."""
    if check.eventually is not None:
        return checked.window.until
    signal = inquiry_of(check, history, checked.window).signal(checked.window.until)
    datable = list(dropwhile(lambda reading: reading.doubt is Doubt.LATE, signal))
    breach = first_sighting(negated(datable))
    return breach.at if breach else checked.window.until
