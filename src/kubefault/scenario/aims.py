"""What a fault is aimed at, in a few words, by the names that its parameters usually have."""

from kubefault.faults import Fault
from kubefault.judge.paths import PodPath
from kubefault.judge.selection import Selection

_AIMS = ("process", "unit", "component", "controller", "profile", "key", "peer", "args")


def aim_of(fault: Fault) -> str:
    """A part of the node. A parameter that has its default says nothing."""
    given = fault.plain()
    if "pod" in given:
        given.pop("peer", None)  # then it is no part of the target
    aim = next((given[key] for key in _AIMS if given.get(key)), "")
    return " ".join(map(str, aim)) if isinstance(aim, list) else str(aim)


def place_of(fault: Fault) -> str:
    """A pod, or else a path on the node."""
    if isinstance(pod := getattr(fault, "pod", None), Selection):
        return pod.in_words()
    path = getattr(fault, "file", None) or getattr(fault, "folder", None)
    return str(path) if isinstance(path, str | PodPath) and not aim_of(fault) else ""
