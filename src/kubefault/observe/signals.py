"""Any condition's truth over a window, as a pure function of the history."""

from collections.abc import Callable
from typing import Any

from kubefault.history import History, Window
from kubefault.observe import api_signals, conditions, node_signals
from kubefault.observe.conditions import AllOf, AnyOf, BaseCondition, Not, selection_of
from kubefault.observe.readings import Signal, all_of, any_of, negated

_LEAVES: dict[type[BaseCondition], Callable[[Any, History, Window, float], Signal]] = {
    conditions.ObjectIs: api_signals.object_signal,
    conditions.Gone: api_signals.gone_signal,
    conditions.Event: api_signals.event_signal,
    conditions.Shell: node_signals.shell_signal,
    conditions.Journal: node_signals.journal_signal,
    conditions.Copies: node_signals.copies_signal,
    conditions.SameContainers: node_signals.same_containers_signal,
    conditions.Leftovers: node_signals.leftovers_signal,
}


def signal(condition: BaseCondition, history: History, window: Window, start: float) -> Signal:
    """States are read from `start` on. Lines and events count from the window's opening."""
    match condition:
        case AllOf():
            return all_of([signal(part, history, window, start) for part in condition.parts])
        case AnyOf():
            return any_of([signal(part, history, window, start) for part in condition.parts])
        case Not():
            return negated(signal(condition.not_, history, window, start))
    named = selection_of(condition)
    if named is not None and not api_signals.versions_of(named, history):
        return api_signals.never_existed(named, history, start)
    return _LEAVES[type(condition)](condition, history, window, start)
