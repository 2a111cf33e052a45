"""Where in the script each window opens, by the rules of `run/windows.py`."""

from collections import defaultdict
from collections.abc import Sequence

from kubefault.report.export.conditions import START as START
from kubefault.report.export.conditions import Asking
from kubefault.report.steps import RanStep
from kubefault.scenario.rounds import Round
from kubefault.scenario.steps import FaultStep, Since


def window_at(index: int) -> str:
    """The name of the window that opens just before that step."""
    return f"step{index + 1}"


class Windows:
    def __init__(self, steps: Sequence[RanStep]) -> None:
        self._rounds = {ran.index: ran.step.round for ran in steps if ran.step}
        by_round: dict[Round | None, list[RanStep]] = defaultdict(list)
        for ran in steps:
            for scope in {None, self._rounds.get(ran.index)}:
                by_round[scope].append(ran)
        self._openers = {scope: _openers_among(own) for scope, own in by_round.items()}

    def asking(self, index: int, since: Since) -> Asking:
        """Before any fault, or any of its own round, `since: fault` is the step itself."""
        fault = self._fault_before(index, self._rounds.get(index))
        window = {"start": START, "fault": fault, "step": None}[since] or window_at(index)
        return Asking(window, baseline=fault or self._fault_before(index, None) or window)

    def of_a_signature(self) -> Asking:
        window = window_at(openers[-1]) if (openers := self._openers.get(None)) else START
        return Asking(window, window, "signature")

    def _fault_before(self, index: int, scope: Round | None) -> str | None:
        earlier = [opener for opener in self._openers[scope] if opener < index]
        return window_at(earlier[-1]) if earlier else None


def _openers_among(steps: Sequence[RanStep]) -> list[int]:
    faults = {ran.index: ran.step for ran in steps if isinstance(ran.step, FaultStep)}
    causes = [ran.index for ran in steps if ran.step and ran.step.is_cause]
    real = [index for index, step in faults.items() if not step.setup]
    # A set-up fault, or a cause that is no fault, opens it only until a real fault does.
    return sorted([*faults, *causes])[:1] + real[:1]
