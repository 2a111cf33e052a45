"""From a trial's history, and those of its controls, to a verdict. No VM, no clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from kubefault.judge.blame import Counts, Pair, counts_of, excuse, follows_a_cause, why_unconfirmed
from kubefault.judge.history import (
    Checked,
    Ended,
    Entry,
    FaultReport,
    FaultState,
    History,
    KnownBug,
    Trouble,
)
from kubefault.judge.proofs import (
    checks_of,
    faults_of,
    first_cause,
    mishaps,
    proven_checks,
    violations,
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
    blamed: Sequence[str] = ()
    counts: Mapping[str, Counts] = field(default_factory=dict)
    not_reproduced: Sequence[str] = ()

    @property
    def is_green(self) -> bool:
        return self.outcome in ("passed", "reproduced")


def needs_control(history: History) -> bool:
    return any(follows_a_cause(check, history) for check in violations(history))


def suspects(history: History, control: History | None) -> list[Checked]:
    """The violations to confirm: the control held, and no known bug accounts for them."""
    pair = Pair(history, control)
    bugs = [bug for bug in history.of(KnownBug) if not _why_not_its_signature(bug, control)]
    declared = {name for bug in bugs for name in bug.checks}
    return [c for c in violations(history) if c.name not in declared and not excuse(c, pair)]


def judge(
    history: History, control: History | None = None, further: Sequence[Pair] = ()
) -> Judgement:
    first, blamed, doubts = Pair(history, control), violations(history), mishaps(history)
    counts = {}
    if first_cause(history) is not None:
        names = [check.name for check in proven_checks(history)]
        counts = {name: counts_of(name, first, further) for name in names}
        excuses = {check.name: excuse(check, first) for check in blamed}
        excuses |= {c.name: why_unconfirmed(c, first, further) for c in suspects(history, control)}
        blamed = [check for check in blamed if not excuses[check.name]]
        doubts += filter(None, excuses.values())
    doubts += [
        f"{check.name} is unknown: {check.evidence}"
        for check in checks_of(history)
        if check.verdict == "unknown"
    ]
    if blamed:
        judgement = _of_violations(blamed, first, doubts)
    elif doubts:
        judgement = Judgement("inconclusive", "error", doubts[0])
    else:
        judgement = _of_what_held(history)
    return replace(judgement, control=judge(control).verdict if control else None, counts=counts)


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


def in_view_of(earlier: Sequence[Checked], judgement: Judgement, history: History) -> Judgement:
    """Of a second attempt. What the first violated before its lab was lost is still evidence."""
    declared = {name for bug in history.of(KnownBug) for name in bug.checks}
    new = [check for check in earlier if check.name not in declared]
    if not (judgement.is_green and new):
        return judgement
    reason = f"{new[0].name} did not recur (violated in the first attempt): {new[0].evidence}"
    return replace(judgement, verdict="inconclusive", outcome="error", reason=reason, blamed=())


def _of_what_held(history: History) -> Judgement:
    if due := [bug for bug in history.of(KnownBug) if not bug.sometimes]:
        reason = f"{NOT_REPRODUCED}: {_names(due[0].checks)} held"
        return Judgement("held", "failed", reason, not_reproduced=due[0].checks)
    held = [f"{check.name}: {check.evidence}" for check in checks_of(history)]
    return Judgement("held", "passed", held[0] if held else "no named check")


def _of_violations(blamed: list[Checked], first: Pair, doubts: list[str]) -> Judgement:
    outcome, reason = _against_known_bugs(blamed, first)
    if doubts:
        outcome, reason = "failed", f"{reason}; also, {doubts[0]}"
    if first_cause(first.trial) is None:
        reason += "; no control, because there is no fault to leave out"
    return Judgement("violated", outcome, reason, blamed=[check.name for check in blamed])


def _against_known_bugs(blamed: list[Checked], first: Pair) -> tuple[Outcome, str]:
    failed, bugs = [check.name for check in blamed], first.trial.of(KnownBug)
    evidence = f"{blamed[0].name}: {blamed[0].evidence}"
    matching = [bug for bug in bugs if set(bug.checks) == set(failed)]
    objections = [_why_not_its_signature(bug, first.control) for bug in matching]
    if not all(objections):
        return "reproduced", evidence
    if matching:
        return "failed", f"{evidence}; but {objections[0]}"
    if bugs:
        declared = _names(bugs[0].checks)
        return "failed", f"{evidence}; {_names(failed)} failed, but the known bug fails {declared}"
    others = f"; {_names(failed[1:])} failed too" if failed[1:] else ""
    return "failed", evidence + others


def _why_not_its_signature(bug: KnownBug, control: History | None) -> str:
    if bug.shown is False:
        return f"not the known bug's signature: {bug.evidence}"
    if bug.shown is None or control is None:
        return ""
    for twin in control.of(KnownBug):
        if twin.shown and twin.shows == bug.shows:
            return f"the known bug's signature shows without the fault too: {twin.evidence}"
    for trouble in control.of(Trouble):
        return f"the control ended before it could rule out the signature: {trouble.message}"
    return ""


def _names(checks: Sequence[str]) -> str:
    return ", ".join(checks)
