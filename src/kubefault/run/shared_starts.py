"""Consecutive tests that begin alike, such as a sweep's, start from one snapshot of those steps.

Unlike a search's screenings, these verdicts are final, so a snapshot is taken only where the pause
that it makes is no part of the test.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from kubefault.judge.conditions import Ready
from kubefault.lab.spec import LabSpec
from kubefault.run.checkpoints import Checkpoints, is_worth_saving
from kubefault.run.plan import Checkpoint, Plan
from kubefault.scenario.steps import (
    Action,
    BaseStep,
    CheckStep,
    FaultStep,
    PodStep,
    TrafficStep,
    WaitStep,
)


def shared_start(
    checkpoints: Checkpoints,
    plan: Plan,
    spec: LabSpec,
    following: Iterable[Plan],
    workers: int = 1,
) -> Checkpoint | None:
    """`following` are the tests that come next on this lab, which `workers` divide among them."""
    own = list(resting_points(plan))
    if (saved := checkpoints.latest_for(plan, spec)) and len(saved.steps) in own:
        return saved
    checkpoints.close()
    if not (seconds := {end: s for end in own if (s := checkpoints.seconds_of(plan.steps[:end]))}):
        return None
    sharers: Counter[int] = Counter()
    shared, foreseen = list(seconds), []
    for other in following:
        theirs = set(resting_points(other))
        shared = [end for end in shared if end in theirs and other.steps[:end] == plan.steps[:end]]
        if not shared:
            break
        sharers.update(shared)
        foreseen += [leaf for leaf in other.conditions if leaf not in foreseen]
    spared = {end: seconds[end] * (count // workers) for end, count in sharers.items()}
    best = max(spared, key=spared.__getitem__, default=0)
    if best and is_worth_saving(spared[best]):
        checkpoints.save(replace(plan, foreseen=foreseen), spec, [best])
    return checkpoints.latest_for(plan, spec)


def resting_points(plan: Plan) -> Iterator[int]:
    """The numbers of first steps after which a test may be saved, and so may its control."""
    checks = [step for step in plan.steps if isinstance(step, CheckStep)]
    if any(check.since == "start" and check.eventually is None for check in checks):
        return  # its window must be unbroken
    has_fault = any(isinstance(step, FaultStep) for step in plan.steps)
    if any(bug.sometimes or (bug.shows and not has_fault) for bug in plan.known_bugs):
        return  # a race is run anew each time, and that signature is sought from the start
    for end, (step, after) in enumerate(pairwise(plan.steps), 1):
        if not isinstance(step, Action) or isinstance(step, FaultStep | TrafficStep):
            return
        if not step.control:
            return
        if _awaits_readiness(step) or (isinstance(after, FaultStep) and after.when):
            yield end


def _awaits_readiness(step: BaseStep) -> bool:
    """After any other step, the next may be meant to race with what it began."""
    if isinstance(step, WaitStep):
        return isinstance(step.wait, Ready)
    return isinstance(step, PodStep) and step.pod.wait
