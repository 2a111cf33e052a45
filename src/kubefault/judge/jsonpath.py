"""The part of kubectl's JSONPath that names fields. Python's libraries speak other dialects."""

import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from kubefault.schema import as_text

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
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


@dataclass(frozen=True)
class Each:
    """Every element, or those whose `subject` exists and compares so."""

    subject: "Path" = ()
    operator: str | None = None
    operand: str = ""

    def admits(self, element: Any) -> bool:
        values = _follow(self.subject, element)
        if self.operator is None or not values:
            return bool(values)
        compare = _OPERATORS[self.operator]
        if type(values[0]) in (int, float) and re.fullmatch(r"-?\d+(\.\d+)?", self.operand):
            return compare(values[0], float(self.operand))
        return compare(render(values), self.operand)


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


def find(expression: str, document: Any) -> list[Any]:
    return _follow(parse(expression), document)


def render(values: list[Any]) -> str:
    """As `kubectl get -o jsonpath` prints them."""
    return " ".join(
        json.dumps(value, separators=(",", ":"), sort_keys=True)
        if isinstance(value, dict | list)
        else as_text(value)
        for value in values
    )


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


def _follow(path: Path, document: Any) -> list[Any]:
    values = [document]
    for segment in path:
        values = [c for value in values for c in _children(segment, value) if c is not None]
    return values


def _children(segment: str | int | Each, value: Any) -> list[Any]:
    match segment, value:
        case str(key), dict():
            return [value.get(key)]
        case int(index), list() if -len(value) <= index < len(value):
            return [value[index]]
        case Each() as each, list() | dict():
            return list(filter(each.admits, value.values() if isinstance(value, dict) else value))
    return []
