"""What one history proves by itself: its faults, its violations, and what went wrong with it."""

from collections.abc import Iterable
from dataclasses import dataclass

from kubefault.judge.history import (
    Checked,
    Ended,
    FaultBegan,
    FaultReport,
    FaultState,
    History,
    StepBegan,
    TrapSet,
    TrapSprung,
    Trouble,
)

_GRAVITY = {"held": 0, "unknown": 1, "violated": 2}


@dataclass(frozen=True)
class FaultRecord:
    began: FaultBegan
    reports: dict[FaultState, str]

    @property
    def landed(self) -> bool:
        awaits_witness = "witness" in self.began.scripts and "witnessed" not in self.reports
        return "landed" in self.reports and not awaits_witness

    @property
    def undone(self) -> bool | None:
        return "undone" in self.reports if "undo" in self.began.scripts else None


def faults_of(history: History) -> list[FaultRecord]:
    reports = history.of(FaultReport)
    return [
        FaultRecord(began, {r.state: r.detail for r in reports if r.index == began.index})
        for began in history.of(FaultBegan)
    ]


def first_cause(history: History) -> float | None:
    """When the first step began that a control leaves out."""
    faults = [fault.at for fault in history.of(FaultBegan) if not fault.setup]
    others = [step.at for step in history.of(StepBegan) if step.role == "cause"]
    return min(faults + others, default=None)


def has_armed_trap(history: History) -> bool:
    return len(history.of(TrapSet)) > len(history.of(TrapSprung))


def violated_checks(history: History) -> set[str]:
    """By name, whether or not a fault can be blamed."""
    return {check.name for check in history.of(Checked) if check.verdict == "violated"}


def checks_of(history: History) -> list[Checked]:
    return _one_for_each_name(history.of(Checked))


def _one_for_each_name(rounds: Iterable[Checked]) -> list[Checked]:
    """Of a repeated check: its first violation, or else its first unknown, or else its last."""
    found: dict[str, Checked] = {}
    for check in rounds:
        known = found.setdefault(check.name, check)
        if known.verdict == "held" or _GRAVITY[check.verdict] > _GRAVITY[known.verdict]:
            found[check.name] = check
    return list(found.values())


def proven_checks(history: History) -> list[Checked]:
    """No proof, no verdict: a check counts only if the lab and each fault were sound till then."""
    unproven = [fault.began.at for fault in faults_of(history) if not fault.landed]
    unproven += [report.at for report in history.of(FaultReport) if report.state == "lapsed"]
    unproven += [trouble.at for trouble in history.of(Trouble) if trouble.source == "lab"]
    return _one_for_each_name(c for c in history.of(Checked) if all(c.at < at for at in unproven))


def violations(history: History) -> list[Checked]:
    return [check for check in proven_checks(history) if check.verdict == "violated"]


def mishaps(history: History) -> list[str]:
    """What went wrong with the trial itself, the first cause first."""
    return [trouble.message for trouble in history.of(Trouble)] + _unfinished(history)


def unsoundness(control: History) -> str:
    """Why a control confirms nothing, if so. A step that failed leaves the earlier checks good."""
    lost = [trouble.message for trouble in control.of(Trouble) if trouble.source == "lab"]
    return next(iter(lost + _unfinished(control)), "")


def _unfinished(history: History) -> list[str]:
    flaws = []
    for fault in faults_of(history):
        name = fault.began.name
        if not fault.landed:
            flaws.append(f"{name} is unproven: {fault.reports.get('missed', 'cut short')}")
        if "lapsed" in fault.reports:
            flaws.append(f"{name} is unproven: {fault.reports['lapsed']}")
        if fault.undone is False:
            flaws.append(f"{name} was not undone: {fault.reports.get('undo-failed', 'cut short')}")
    return flaws + ["the trial was cut short"] * (not history.of(Ended))
