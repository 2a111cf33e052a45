"""`until: violated` in a script, which may meet the bug sooner than the recorded run did."""

from collections.abc import Sequence

from kubefault.report.export.bash import command, comment
from kubefault.report.steps import RanStep
from kubefault.scenario.steps import CheckStep


def stoppable(paragraph: str, ran: RanStep, steps: Sequence[RanStep], otherwise: str) -> str:
    """`otherwise` runs in its place once the repeating has stopped."""
    if not (ran.step and (round_ := ran.step.round) and round_.until):
        return paragraph
    group = [
        r.step for r in steps if r.step and r.step.round and r.step.round.group == round_.group
    ]
    lines = []
    if ran.step is group[0] and (last := group[-1].round) and last.number < last.of:
        why = (
            f"The run stopped after {last}, and so does this script: a race may take several runs."
        )
        lines.append(comment(why))
    if round_.number == 1:
        return "\n".join([*lines, paragraph])
    if ran.step is next(step for step in group if step.round == round_):
        checks = dict.fromkeys(step.check for step in group if isinstance(step, CheckStep))
        lines.append(command("stop_if_violated", round_.group, *checks))
    lines += [f"if still_repeats {round_.group}; then", paragraph]
    return "\n".join([*lines, *[f"else {otherwise}"] * bool(otherwise), "fi"])
