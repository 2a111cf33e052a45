"""Where in the script each window opens, by the rules of `run/windows.py`."""

from collections.abc import Sequence

from kubefault.report.export.conditions import START as START
from kubefault.report.export.conditions import Asking
from kubefault.report.steps import RanStep
from kubefault.scenario.steps import FaultStep, Since


def window_at(index: int) -> str:
    """The name of the window that opens just before that step."""
    return f"step{index + 1}"


class Windows:
    def __init__(self, steps: Sequence[RanStep]) -> None:
        faults = {ran.index: ran.step for ran in steps if isinstance(ran.step, FaultStep)}
        causes = [ran.index for ran in steps if ran.step and ran.step.is_cause]
        real = [index for index, step in faults.items() if not step.setup]
        # A set-up fault, or a cause that is no fault, opens it only until a real fault does.
        self._openers = sorted([*faults, *causes])[:1] + real[:1]

    def asking(self, index: int, since: Since) -> Asking:
        """Before any fault, `since: fault` is the step itself."""
        earlier = [window_at(opener) for opener in self._openers if opener < index]
        fault = earlier[-1] if earlier else None
        window = {"start": START, "fault": fault, "step": None}[since] or window_at(index)
        return Asking(window, baseline=fault or window)

    def of_a_signature(self) -> Asking:
        window = window_at(self._openers[-1]) if self._openers else START
        return Asking(window, window, "signature")
