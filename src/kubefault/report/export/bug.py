"""Which failure the script looks for: its checks, and the signature if it is a known bug."""

from dataclasses import dataclass
from typing import Self

from pydantic import TypeAdapter

from kubefault.judge.conditions import AnyOf, BaseCondition, Condition
from kubefault.judge.history import History, KnownBug
from kubefault.judge.proofs import violated_checks
from kubefault.report.export.recorded_faults import with_recorded_faults
from kubefault.report.steps import RanStep, steps_of
from kubefault.run.results import AttemptResult
from kubefault.schema import as_recorded

_CONDITION: TypeAdapter[BaseCondition] = TypeAdapter(Condition)


@as_recorded()
def steps_that_matter(history: History) -> list[RanStep]:
    """Up to the last check, because one that fails later makes it another failure."""
    every = with_recorded_faults(steps_of(history), history)
    steps = [ran for ran in every if ran.state != "failed"]
    ends = [ran.index for ran in steps if ran.state != "done"]
    for bug in history.of(KnownBug):
        ends += [ran.index for ran in steps if bug.seen_at and ran.began <= bug.seen_at]
    return [ran for ran in every if ran.index <= max(ends)]


@dataclass(frozen=True)
class Bug:
    checks: frozenset[str]
    is_known: bool = False
    signature: BaseCondition | None = None
    flaw: str = ""
    """Why no run can show that it is the known bug, if none can."""

    @classmethod
    @as_recorded()
    def of(cls, trial: History, control: History, result: AttemptResult) -> Self:
        checks = frozenset(result.get("blamed") or violated_checks(trial))
        declared = [bug for bug in trial.of(KnownBug) if set(bug.checks) == checks]
        # The first release recorded whether a signature showed, but not what it was.
        if not declared or any(not bug.shows and bug.shown is not False for bug in declared):
            return cls(checks, is_known=bool(declared))
        usual = [twin.shows for twin in control.of(KnownBug) if twin.shown]
        telling = [bug.shows for bug in declared if bug.shows and bug.shows not in usual]
        if not telling:
            why = "shows without the fault too" if usual else "did not show, and was not recorded"
            return cls(checks, is_known=True, flaw=f"the known bug's signature {why}")
        first, *others = map(_CONDITION.validate_python, telling)
        return cls(
            checks, is_known=True, signature=AnyOf(any=[first, *others]) if others else first
        )
