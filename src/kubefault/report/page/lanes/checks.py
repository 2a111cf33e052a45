"""Each check over its window. It is red only from when it was violated."""

from collections import defaultdict
from collections.abc import Iterator

from kubefault.judge.history import Checked, History
from kubefault.report.breaches import breach_of
from kubefault.report.page.lanes.shapes import Lane, Span
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTrial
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
    breach = breach_of(check, checked, history)
    before = Span(start, breach, "done", "waiting" if waits else "watching")
    red = Span(breach, max(breach, window.until), "violated", "violated", checked.evidence)
    return [before, red] if breach > start else [red]
