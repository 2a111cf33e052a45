"""A fault with `when` as lines of a script. `shell/traps.sh` has what they call."""

import math
from collections.abc import Iterator, Sequence

from kubefault.errors import InvalidInput
from kubefault.judge.conditions import Struck
from kubefault.judge.history import History, TrapSprung
from kubefault.node.layout import Layout
from kubefault.report.export.bash import command
from kubefault.report.export.names import on, with_real_names
from kubefault.report.steps import RanStep
from kubefault.scenario.steps import BaseStep, CheckStep, FaultStep, PodStep, WaitStep


def seconds_held(history: History, index: int, step: FaultStep) -> float:
    """For how long the control is to hold the process."""
    held = next((sprung.held for sprung in history.of(TrapSprung) if sprung.index == index), 0)
    return 0 if step.keeps_it_held else round(held, 1)


def trap_lines(number: int, step: FaultStep, layout: Layout, strike: list[str]) -> Iterator[str]:
    """With no `strike`, the process stays held until a later step acts."""
    assert step.trap is not None
    yield f"strike_{number}() {{"
    yield from strike
    if strike and (step.is_cause or not step.keeps_it_held):
        yield "! $CONTROL || " * step.keeps_it_held + command("at_trap", number, "let_go")
    yield command("struck", number)
    if step.undo_after:
        yield command("undo_after", number, step.undo_after)
    yield "}"
    variables = [f"{k}={with_real_names(v)}" for k, v in step.trap.environment(layout).items()]
    yield command(*on(step.node), "set_trap", number, step.called, f"strike_{number}", *variables)


def wait_for_strike(
    ran: RanStep, step: FaultStep, steps: Sequence[RanStep], history: History
) -> int:
    """A reboot ends the script, which can therefore come only at a step that waits for it."""
    hit = next((s.hit for s in history.of(TrapSprung) if s.index == ran.index), math.inf)
    for later in steps[ran.index :]:
        if isinstance(later.step, WaitStep) and later.step.wait == Struck(struck=step.called):
            return later.index
        if later.ended > hit and _looks(later.step):
            break  # in the script it would find the process held, and the node not yet rebooted
    raise InvalidInput(
        f"step {ran.index + 1}: {step.fault.name} with `when` has a shell form only if a step "
        f"waits for it, before any other waits or checks. Add `wait: {{struck: {step.called}}}`, "
        "and run the test again"
    )


def _looks(step: BaseStep | None) -> bool:
    return isinstance(step, WaitStep | CheckStep) or (isinstance(step, PodStep) and step.pod.wait)
