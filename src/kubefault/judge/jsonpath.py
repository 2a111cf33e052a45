"""The part of kubectl's JSONPath that names fields. Python's libraries speak other dialects."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any

from kubefault.judge.values import Incomparable, equal, quantity, spelling

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_SEGMENT = re.compile(
    r"""
      \.(?P<key>(?:\\.|[^.\[\]\\\s{}*])+)
    | \[(?P<quote>['"])(?P<quoted>.*?)(?P=quote)\]
    | \[(?P<index>-?\d+)\]
    | \[\*\] | \.\*
    | \[\?\(\s*@(?P<subject>\.[^\s=!<>)]+)\s*
        (?:(?P<operator>[=!<>]=|[<>])\s*(?P<operand>"[^"]*"|'[^']*'|[\w.-]+)\s*)?\)\]
    """,
    re.VERBOSE,
)


class Missing(Enum):
    OMITTED = "its parent is there, so it may have been left out for being zero"
    ABSENT = "its parent is not there either"


@dataclass(frozen=True)
class Each:
    """Every element, or those whose `subject` exists and compares so."""

    subject: "Path" = ()
    operator: str | None = None
    operand: str = ""

    def admits(self, element: Any) -> bool:
        try:
            return self.compare(element)
        except Incomparable:
            return self.operator == "!="

    def compare(self, element: Any) -> bool:
        value = places(self.subject, element)[0]
        if value is Missing.OMITTED and self.operator:
            value = _zero_like(self.operand)
        if isinstance(value, Missing) or self.operator is None:
            return not isinstance(value, Missing)
        if self.operator not in _ORDERS:
            return equal(value, self.operand) == (self.operator == "==")
        texts = spelling(value), self.operand
        amounts = tuple(map(quantity, texts))
        if amounts[1] is None and type(value) in (int, float):
            raise Incomparable(f"a number, which cannot be compared with {self.operand!r}")
        return _ORDERS[self.operator](*(texts if None in amounts else amounts))


Path = tuple[str | int | Each, ...]


@cache
def parse(expression: str) -> Path:
    text = expression.strip()
    if text.startswith("{") and text.endswith("}"):
        text = text[1:-1]
    text = text.removeprefix("$")
    if not text.startswith((".", "[")):
        text = f".{text}"
    path: list[str | int | Each] = []
    while text:
        if (found := _SEGMENT.match(text)) is None:
            raise ValueError(f"{expression!r} is not a field path: cannot read {text!r}")
        path.append(_segment(found))
        text = text[found.end() :]
    return tuple(path)


def places(path: Path, document: Any) -> list[Any]:
    """A value, or `Missing`, for each element that the path leads through. Never empty."""
    values = [document]
    for segment in path:
        values = [child for value in values for child in _children(segment, value)]
    return values


def find(path: Path, document: Any) -> list[Any]:
    return [value for value in places(path, document) if not isinstance(value, Missing)]


def _segment(found: re.Match[str]) -> str | int | Each:
    if key := found["key"] or found["quoted"]:
        return re.sub(r"\\(.)", r"\1", key)
    if found["index"]:
        return int(found["index"])
    if found["subject"]:
        return Each(
            parse(found["subject"]), found["operator"], (found["operand"] or "").strip("\"'")
        )
    return Each()


def _children(segment: str | int | Each, value: Any) -> list[Any]:
    if isinstance(segment, str) and isinstance(value, dict):
        return [Missing.OMITTED if (child := value.get(segment)) is None else child]
    match segment, value:
        case int(index), list() if -len(value) <= index < len(value):
            return [value[index]]
        case Each() as each, list() | dict():
            elements = value.values() if isinstance(value, dict) else value
            return list(filter(each.admits, elements)) or [Missing.ABSENT]
    return [Missing.ABSENT]


def _zero_like(operand: str) -> Any:
    if operand in ("true", "false"):
        return False
    return 0 if re.fullmatch(r"-?\d+", operand) else ""
