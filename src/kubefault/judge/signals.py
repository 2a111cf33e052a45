"""Any condition's truth over a window, as a pure function of the history."""

from collections.abc import Callable
from typing import Any

from kubefault.judge import api_signals, conditions, node_signals
from kubefault.judge.conditions import AllOf, AnyOf, BaseCondition, Not, ObjectIs, selection_of
from kubefault.judge.history import History, Window
from kubefault.judge.readings import Signal, all_of, any_of, negated

_LEAVES: dict[type[BaseCondition], Callable[[Any, History, Window, float], Signal]] = {
    conditions.Gone: api_signals.gone_signal,
    conditions.Event: api_signals.event_signal,
    conditions.Shell: node_signals.shell_signal,
    conditions.Journal: node_signals.journal_signal,
    conditions.Copies: node_signals.copies_signal,
    conditions.SameContainers: node_signals.same_containers_signal,
    conditions.Leftovers: node_signals.leftovers_signal,
}


def signal(
    condition: BaseCondition, history: History, window: Window, start: float, denied: bool = False
) -> Signal:
    """States are read from `start` on. Lines and events count from the window's opening.

    `denied` is set under a `not`, where one object of a selector is enough to refute it.
    """
    match condition:
        case AllOf() | AnyOf():
            parts = [signal(part, history, window, start, denied) for part in condition.parts]
            return all_of(parts) if isinstance(condition, AllOf) else any_of(parts)
        case Not():
            return negated(signal(condition.not_, history, window, start, not denied))
    named = selection_of(condition)
    if named is not None and not api_signals.versions_of(named, history):
        return api_signals.never_existed(named, history, start)
    if isinstance(condition, ObjectIs):
        return api_signals.object_signal(condition, history, window, start, one_is_enough=denied)
    own = _LEAVES[type(condition)](condition, history, window, start)
    if named is None or named.count is None:
        return own
    return all_of([own, api_signals.object_signal(ObjectIs(object=named), history, window, start)])
