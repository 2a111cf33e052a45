"""What was done to the lab."""

from collections.abc import Iterator

from kubefault.judge.history import FaultReport, TrapSet, TrapSprung
from kubefault.judge.proofs import faults_of
from kubefault.report.page.lanes.shapes import Lane, Span, length_of, moment
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTrial
from kubefault.scenario.steps import CheckStep, FaultStep


def step_lanes(trial: StoredTrial) -> Iterator[Lane]:
    history = trial.history
    others = [ran for ran in steps_of(history) if not isinstance(ran.step, CheckStep | FaultStep)]
    yield Lane("steps", "", [Span(r.began, r.ended, r.state, r.title, r.detail) for r in others])


def fault_lanes(trial: StoredTrial) -> Iterator[Lane]:
    history = trial.history
    end = length_of(history)
    for fault in faults_of(history):
        began = fault.began
        reports = [report for report in history.of(FaultReport) if report.index == began.index]
        times = {report.state: report.at for report in reports}
        landed = times.get("landed", times.get("missed", end))
        look = "fault" if "landed" in times else "failed"
        spans = [Span(began.at, landed, look, began.name, fault.reports.get("landed", ""))]
        if "landed" in times and fault.undone is not None:
            spans.append(Span(landed, times.get("undone", end), "active", "in place"))
        spans += [moment(r.at, "moment", r.state, r.detail) for r in reports if r.state != "landed"]
        yield Lane("faults", f"{began.name}, {began.node}", spans)


def trap_lanes(trial: StoredTrial) -> Iterator[Lane]:
    history = trial.history
    sprung = {each.index: each for each in history.of(TrapSprung)}
    for trap in history.of(TrapSet):
        spans = [Span(trap.at, length_of(history), "unknown", "never sprung")]
        if strike := sprung.get(trap.index):
            held = Span(strike.hit, strike.hit + strike.held, "fault", "held", strike.detail)
            spans = [Span(trap.at, strike.hit, "done", "armed"), held]
        yield Lane("traps", trap.name, spans)
