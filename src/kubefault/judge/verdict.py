"""From a trial's history, and its control's, to a verdict. No VM, no clock."""

from dataclasses import dataclass
from typing import Literal

from kubefault.judge.history import (
    Checked,
    Ended,
    Entry,
    FaultBegan,
    FaultReport,
    FaultState,
    History,
    KnownBug,
    Trouble,
)

Verdict = Literal["held", "violated", "inconclusive"]
Outcome = Literal["passed", "reproduced", "failed", "error", "skipped"]

NOT_REPRODUCED = "no longer reproduces"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    outcome: Outcome
    reason: str
    control: Verdict | None = None

    @property
    def is_green(self) -> bool:
        return self.outcome in ("passed", "reproduced")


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


def violated_checks(history: History) -> set[str]:
    """By name, whether or not a fault can be blamed."""
    return {check.name for check in history.of(Checked) if check.verdict == "violated"}


def needs_control(history: History) -> bool:
    return bool(_violations(history)) and any(not f.setup for f in history.of(FaultBegan))


def judge(history: History, control: History | None = None) -> Judgement:
    control_verdict = None if control is None else judge(control).verdict
    blamed, doubts = _violations(history), _mishaps(history)
    if needs_control(history):
        excuses = {check.name: _excuse(check, history, control) for check in blamed}
        blamed = [check for check in blamed if not excuses[check.name]]
        doubts += filter(None, excuses.values())

    if blamed:
        outcome, reason = _against_known_bugs(blamed, history.of(KnownBug))
        if doubts:
            outcome, reason = "failed", f"{reason}; also, {doubts[0]}"
        return Judgement("violated", outcome, reason, control_verdict)
    unknown = [check for check in history.of(Checked) if check.verdict == "unknown"]
    if doubts := doubts + [f"{check.name} is unknown: {check.evidence}" for check in unknown]:
        return Judgement("inconclusive", "error", doubts[0], control_verdict)
    if due := [bug for bug in history.of(KnownBug) if not bug.sometimes]:
        return Judgement("held", "failed", f"{NOT_REPRODUCED}: {_names(due[0].checks)} held")
    held = [f"{check.name}: {check.evidence}" for check in history.of(Checked)]
    return Judgement("held", "passed", held[0] if held else "no named check")


def at_best(history: History) -> Judgement:
    """The judgement of an unfinished trial, if its last proofs, undos and control all go well."""
    end = Ended(at=max((entry.at for entry in history.of(Entry)), default=0))
    hopes: dict[FaultState, FaultState] = {"witnessed": "missed", "undone": "undo-failed"}
    to_come = [
        FaultReport(at=end.at, index=fault.began.index, state=hope)
        for fault in faults_of(history)
        for hope, dashed in hopes.items()
        if dashed not in fault.reports
    ]
    twins = [check.model_copy(update={"verdict": "held"}) for check in history.of(Checked)]
    return judge(History([*history.of(Entry), *to_come, end]), History([*twins, end]))


def _violations(history: History) -> list[Checked]:
    """No proof, no verdict: a check counts only if the lab and each fault were sound till then."""
    unproven = [fault.began.at for fault in faults_of(history) if not fault.landed]
    unproven += [report.at for report in history.of(FaultReport) if report.state == "lapsed"]
    unproven += [trouble.at for trouble in history.of(Trouble) if trouble.source == "lab"]
    return [
        check
        for check in history.of(Checked)
        if check.verdict == "violated" and all(check.at < at for at in unproven)
    ]


def _excuse(check: Checked, history: History, control: History | None) -> str:
    """Why the violation cannot be blamed on the fault, or nothing if it can."""
    if all(fault.setup or fault.at > check.at for fault in history.of(FaultBegan)):
        return f"{check.name} failed before any fault: {check.evidence}"
    if control is None:
        return f"{check.name} failed, but the control did not run"
    for twin in control.of(Checked):
        if twin.name == check.name:
            return {
                "held": "",
                "violated": f"{check.name} fails in the control too: {twin.evidence}",
                "unknown": f"{check.name} is unknown in the control: {twin.evidence}",
            }[twin.verdict]
    return f"the control did not get as far as {check.name}: {judge(control).reason}"


def _mishaps(history: History) -> list[str]:
    """What went wrong with the trial itself, the first cause first."""
    mishaps = [trouble.message for trouble in history.of(Trouble)]
    for fault in faults_of(history):
        if not fault.landed:
            mishaps.append(
                f"{fault.began.name} is unproven: {fault.reports.get('missed', 'cut short')}"
            )
        if "lapsed" in fault.reports:
            mishaps.append(f"{fault.began.name} is unproven: {fault.reports['lapsed']}")
        if fault.undone is False:
            why = fault.reports.get("undo-failed", "cut short")
            mishaps.append(f"{fault.began.name} was not undone: {why}")
    if not history.of(Ended):
        mishaps.append("the trial was cut short")
    return mishaps


def _against_known_bugs(blamed: list[Checked], bugs: list[KnownBug]) -> tuple[Outcome, str]:
    failed = [check.name for check in blamed]
    evidence = f"{blamed[0].name}: {blamed[0].evidence}"
    matching = [bug for bug in bugs if set(bug.checks) == set(failed)]
    if any(bug.shown is not False for bug in matching):
        return "reproduced", evidence
    if matching:
        return "failed", f"{evidence}; but not the known bug's signature: {matching[0].evidence}"
    if bugs:
        declared = _names(bugs[0].checks)
        return "failed", f"{evidence}; {_names(failed)} failed, but the known bug fails {declared}"
    others = f"; {_names(failed[1:])} failed too" if failed[1:] else ""
    return "failed", evidence + others


def _names(checks: list[str]) -> str:
    return ", ".join(checks)
