"""When an `always` or `never` that has been violated need not wait out its time."""

from collections.abc import Sequence

from kubefault.judge.conditions import Requests
from kubefault.judge.history import History
from kubefault.judge.proofs import faults_of, has_armed_trap
from kubefault.scenario.implicit_steps import IdleStep
from kubefault.scenario.steps import BaseStep, CheckStep, FaultStep, UndoStep


def is_the_last_word(check: CheckStep, rest: Sequence[BaseStep]) -> bool:
    """`rest` is the plan from this check on. A Python test has none, and may yet do anything."""
    if not (rest and isinstance(rest[0], CheckStep) and rest[0].check == check.check):
        return False
    # The evidence about requests is their totals.
    counts_requests = any(isinstance(leaf, Requests) for leaf in check.condition.leaves())
    return not counts_requests and all(map(_only_tidies_up, rest[1:]))


def faults_have_played_out(steps: Sequence[BaseStep], history: History) -> bool:
    """No trap is still set, no proof is still due, and no fault is about to undo itself."""
    if has_armed_trap(history):
        return False
    timed = {n for n, step in enumerate(steps) if isinstance(step, FaultStep) and step.undo_after}
    return all(f.landed and (f.undone or f.began.index not in timed) for f in faults_of(history))


def _only_tidies_up(step: BaseStep) -> bool:
    """A control idles where its trial undid a fault."""
    return isinstance(step, UndoStep) or (isinstance(step, IdleStep) and step.instead_of == "step")
