"""Each check over its window. It is red only from when it was violated."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile

from kubefault.judge.findings import first_sighting
from kubefault.judge.history import Checked, History
from kubefault.judge.readings import Doubt, negated
from kubefault.report.page.lanes.shapes import Lane, Span
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTrial
from kubefault.run.windows import inquiry_of
from kubefault.scenario.steps import CheckStep


def check_lanes(trial: StoredTrial) -> Iterator[Lane]:
    """The rounds of a check share its lane."""
    verdicts = trial.history.of(Checked)
    lanes: dict[str, list[Span]] = defaultdict(list)
    for ran in steps_of(trial.history):
        if isinstance(check := ran.step, CheckStep):
            spans = [Span(ran.began, ran.ended, "unknown", "no verdict", ran.detail)]
            if checked := next((c for c in verdicts if c.name == check.check), None):
                verdicts.remove(checked)
                spans = _spans(check, checked, trial.history)
            lanes[check.check] += spans
    yield from (Lane("checks", name, spans) for name, spans in lanes.items())


def _spans(check: CheckStep, checked: Checked, history: History) -> list[Span]:
    window, waits = checked.window, check.eventually is not None
    start = window.reached if waits else window.opened
    if checked.verdict != "violated":
        return [Span(start, window.until, checked.verdict, checked.verdict, checked.evidence)]
    breach = window.until if waits else _first_breach(check, checked, history)
    before = Span(start, breach, "done", "waiting" if waits else "watching")
    red = Span(breach, max(breach, window.until), "violated", "violated", checked.evidence)
    return [before, red] if breach > start else [red]


def _first_breach(check: CheckStep, checked: Checked, history: History) -> float:
    """The end of the window, if the history is too old to tell."""
    signal = inquiry_of(check, history, checked.window).signal(checked.window.until)
    datable = list(dropwhile(lambda reading: reading.doubt is Doubt.LATE, signal))
    breach = first_sighting(negated(datable))
    return breach.at if breach else checked.window.until
