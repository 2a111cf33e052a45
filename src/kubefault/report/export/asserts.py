"""A plain `assert` is Python. The script judges it by the last command before it instead."""

from collections.abc import Sequence

from kubefault.judge.history import History, StepEnded
from kubefault.report.export.names import with_real_names
from kubefault.report.steps import RanStep, steps_of
from kubefault.scenario.implicit_steps import AssertStep, CommandStep
from kubefault.scenario.steps import KubectlStep, ShellStep


class NoShellForm(Exception):
    pass


def endings(earlier: Sequence[RanStep], check: str, trial: History, control: History) -> list[str]:
    """That command's exit status and output where the assert failed, and then where it held."""
    commands = [r for r in earlier if isinstance(r.step, CommandStep | ShellStep | KubectlStep)]
    if not commands:
        raise NoShellForm("no command ran on the node before it")
    last, in_control = commands[-1], steps_of(control)
    failing = _ending(last, trial)
    held = [r.step.check for r in in_control if isinstance(r.step, AssertStep) and r.step.held]
    twins = [ran for ran in in_control if ran.step == last.step and ran.state == "done"]
    if check not in held or not twins:
        return failing
    # A test that polls may have needed fewer tries in its control.
    sound = _ending(twins[: sum(ran.step == last.step for ran in commands)][-1], control)
    if sound == failing:
        raise NoShellForm(f"the last command before it ({last.title}) did the same in the control")
    return failing + sound


def _ending(ran: RanStep, history: History) -> list[str]:
    """The output as `$(...)` gives it."""
    ended = next(ended for ended in history.of(StepEnded) if ended.index == ran.index)
    return [str(ended.exit), with_real_names(ended.output.replace("\0", "").rstrip("\n"))]
