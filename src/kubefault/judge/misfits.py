"""Telling what is absent just now from what could never have been there.

A pod with no `DisruptionTarget` condition has not been disrupted. A pod with no `ready` condition,
or no container `sied`, says nothing at all.
"""

import re
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from kubefault.errors import unknown_word
from kubefault.judge.conditions import ObjectIs
from kubefault.judge.following import name_of
from kubefault.judge.history import FieldType, Json
from kubefault.judge.jsonpath import Each, Path, find, parse
from kubefault.judge.values import Incomparable

_CONDITION_TYPES = {
    "Pod": [
        *("PodScheduled", "Initialized", "PodReadyToStartContainers", "PodHasNetwork"),
        *("ContainersReady", "Ready", "DisruptionTarget", "PodResizePending"),
        *("PodResizeInProgress", "AllContainersRestarting"),
    ],
    "Node": ["Ready", "MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"],
    "Deployment": ["Available", "Progressing", "ReplicaFailure"],
    "ReplicaSet": ["ReplicaFailure"],
    "Job": ["Complete", "Failed", "Suspended", "FailureTarget", "SuccessCriteriaMet"],
    "StatefulSet": [],
    "DaemonSet": [],
}
_POD_PHASES = ["Pending", "Running", "Succeeded", "Failed", "Unknown"]
_CONDITION_STATUSES = ["true", "false", "unknown", "yes", "no", "on", "off"]
_DECLARED_IN = {"containerStatuses": "containers", "initContainerStatuses": "initContainers"}
_READINESS_GATES = parse("spec.readinessGates[*].conditionType")


class Survey:
    """What all versions of the selected objects show about a condition's field."""

    def __init__(self, condition: ObjectIs) -> None:
        self._condition = condition
        self._path = parse(condition.field) if condition.field else ()
        # By position, each index or filter that has never matched, with any reason why it cannot.
        self._unmatched = {n: "" for n, part in enumerate(self._path) if not isinstance(part, str)}
        # A filter takes what is omitted for zero, so a misspelt subject may admit everything.
        self._unseen = [
            (*self._path[:n], Each(), *part.subject)
            for n, part in enumerate(self._path)
            if isinstance(part, Each) and part.operator
        ]
        self._impossible_value = ""
        self._had_value = not self._path
        self.type: FieldType | None = None

    @property
    def has_value(self) -> bool:
        """Then no schema is needed to tell that the field is spelt right."""
        return self._had_value and not self._unseen

    @property
    def objection(self) -> str:
        return next(filter(None, [*self._unmatched.values(), self._impossible_value]), "")

    def add(self, item: Json) -> None:
        self._unseen = [subject for subject in self._unseen if not find(subject, item)]
        if not self._had_value:
            self._impossible_value = _why_impossible(self._condition, self._path, item["kind"])
            for value in find(self._path, item)[:1]:
                self._had_value, self.type = True, _type_of(value)
        for position in list(self._unmatched):
            path = (*self._path[:position], _positive(self._path[position]))
            if find(path, item) or _is_declared(path, position, item):
                del self._unmatched[position]
            elif why := self._why_unmatchable(position, item):
                self._unmatched[position] = why

    def _why_unmatchable(self, position: int, item: Json) -> str:
        parent, part = self._path[:position], self._path[position]
        key = parent[-1] if parent else ""
        elements = find((*parent, Each()), item)
        if isinstance(part, Each) and (why := _why_incomparable(part, elements)):
            return f"{name_of(item)} has {why}"
        if key == "conditions" and (wanted := _sought(_positive(part), "type")):
            return _why_no_such_type(wanted, item["kind"], find((Each(), "type"), elements))
        if key == "conditions" and (wanted := _sought(_positive(part), "status")):
            return _why_no_such_status(wanted)

        # To ask only whether an element exists is to allow that it may not.
        is_bare = position == len(self._path) - 1 and not self._condition.has_comparison
        if is_bare and key not in _DECLARED_IN:
            return ""
        if name := _sought(part, "name"):
            return f"{name_of(item)} has no {name!r} among its {key}"
        if key in (*_DECLARED_IN, *_DECLARED_IN.values()) and _is_positional(part):
            return f"{name_of(item)} has no such element among its {key}"
        return ""


def _type_of(value: Any) -> FieldType | None:
    """Text may be an entry of a map, which is absent and not empty. Only a schema can tell."""
    if isinstance(value, bool):
        return "boolean"
    return "number" if isinstance(value, int | float) else None


def _sought(part: str | int | Each, subject: str) -> str:
    is_sought = isinstance(part, Each) and (part.subject, part.operator) == ((subject,), "==")
    return part.operand if isinstance(part, Each) and is_sought else ""


def _positive(part: str | int | Each) -> str | int | Each:
    """What `==` could never match, `!=` could never leave out."""
    return (
        replace(part, operator="==") if isinstance(part, Each) and part.operator == "!=" else part
    )


def _is_positional(part: str | int | Each) -> bool:
    return isinstance(part, int) or part == Each()


def _is_declared(path: Path, position: int, item: Json) -> bool:
    """Whether the spec promises an element that the status may not have yet."""
    key, part = path[position - 1], path[position]
    if key == "conditions":
        return _sought(part, "type") in find(_READINESS_GATES, item)
    if isinstance(key, str) and key in _DECLARED_IN:
        return bool(find(("spec", _DECLARED_IN[key], part), item)) and (
            _is_positional(part) or bool(_sought(part, "name"))
        )
    return False


def _why_incomparable(each: Each, elements: list[Any]) -> str:
    for element in elements:
        try:
            each.compare(element)
        except Incomparable as why:
            return f"{each.subject[-1]} = {next(iter(find(each.subject, element)), '')}, {why}"
    return ""


def _why_no_such_type(wanted: str, kind: str, present: list[str]) -> str:
    if kind in _CONDITION_TYPES:
        is_unknown = wanted not in _CONDITION_TYPES[kind]
    else:
        is_unknown = bool(get_close_matches(wanted, present, cutoff=0.85))
    known = {*_CONDITION_TYPES.get(kind, []), *present}
    return unknown_word(f"condition of a {kind.lower()}", wanted, known) if is_unknown else ""


def _why_no_such_status(wanted: str) -> str:
    if wanted.lower() in _CONDITION_STATUSES:
        return ""
    return unknown_word("status of a condition", wanted, ["True", "False", "Unknown"])


def _why_impossible(condition: ObjectIs, path: Path, kind: str) -> str:
    wanted, pattern = condition.is_, condition.matches
    match path:
        case ("status", "phase") if kind == "Pod":
            if wanted not in (None, *_POD_PHASES):
                return unknown_word("phase", str(wanted), _POD_PHASES)
            possible = _POD_PHASES
        case ("status", "conditions", _, "status"):
            if isinstance(wanted, str):
                return _why_no_such_status(wanted)
            possible = ["True", "False", "Unknown"]
        case _:
            return ""
    if pattern is None or any(re.search(pattern, word) for word in possible):
        return ""
    return f"{pattern!r} matches none of its values: {', '.join(possible)}"
