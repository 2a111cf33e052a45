"""From YAML or JSON text to trees that know their lines. libyaml and `json` do the parsing."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from kubefault.scenario.scalars import STRING

# A byte order mark begins a file, so in the middle it begins a file that was joined on.
_JOINT = re.compile("^\ufeff", re.MULTILINE)
_PASTED_SPACE = re.compile(r"^[ -]*(\w+:)?\xa0", re.MULTILINE)
_JSON_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|[\[{]|[^\s,:\]}]+')
_JSON_GAP = re.compile(r"\s*")


@dataclass
class Node:
    """A mapping's value is its keys and values in turn. A plain scalar has no tag."""

    line: int
    value: "str | list[Node]"
    tag: str | None = None
    is_mapping: bool = False

    @property
    def pairs(self) -> "list[tuple[Node, Node]]":
        assert isinstance(self.value, list)
        return list(zip(self.value[::2], self.value[1::2], strict=True))


class Unreadable(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


def parse(text: str) -> Iterator[Node]:
    """The root of each document."""
    first_line = 1
    for part in _JOINT.split(text):
        yield from _documents(part, first_line)
        first_line += part.count("\n")


def _documents(text: str, first_line: int) -> list[Node]:
    """YAML is not enough for JSON, which has streams and surrogate pairs."""
    failures = []
    for reader in (_json, _yaml) if text.lstrip().startswith("{") else (_yaml,):
        try:
            return list(reader(text, first_line))
        except Unreadable as error:
            failures.append(error)
    # The reader that got further is the one that the text was written for.
    raise max(reversed(failures), key=lambda failure: failure.line)


def _json(text: str, first_line: int) -> Iterator[Node]:
    decoder = json.JSONDecoder(object_pairs_hook=tuple, parse_int=float)
    line_ends = [found.start() for found in re.finditer("\n", text)]
    places = _JSON_VALUE.finditer(text)

    def located(value: Any) -> Node:
        place = next(places)
        line = first_line + bisect(line_ends, place.start())
        if isinstance(value, tuple):
            return Node(line, [located(part) for pair in value for part in pair], is_mapping=True)
        if isinstance(value, list):
            return Node(line, [located(item) for item in value])
        return Node(line, value, STRING) if isinstance(value, str) else Node(line, place[0])

    end = 0
    while (gap := _JSON_GAP.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise Unreadable(first_line + error.lineno - 1, f"not JSON: {error.msg}") from None
        yield located(value)


def _yaml(text: str, first_line: int) -> Iterator[Node]:
    """Not PyYAML's composer, which refuses an anchor that is defined again."""
    events = yaml.parse(text, yaml.CBaseLoader)
    anchors: dict[str | None, Node] = {}

    def composed(event: Any) -> Node:
        line = first_line + event.start_mark.line
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Unreadable(line, f"found undefined alias {event.anchor!r}")
            return anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            tag = event.tag or (STRING if event.style else None)
            anchors[event.anchor] = Node(line, event.value, tag)
            return anchors[event.anchor]
        children: list[Node] = []
        node = Node(line, children, is_mapping=isinstance(event, yaml.MappingStartEvent))
        anchors[event.anchor] = node
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            children.append(composed(child))
        return node

    try:
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                anchors.clear()
                yield composed(next(events))
    except yaml.MarkedYAMLError as error:
        line, cause = _explained(error, text)
        raise Unreadable(first_line + line, cause) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position)
        raise Unreadable(first_line + line, error.reason) from None


def _explained(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    mark, cause = error.problem_mark, error.problem or str(error)
    line = mark.line if mark else 0
    if mark and text.startswith("\t", mark.index):
        return line, "a tab; indent with spaces"
    if pasted := _PASTED_SPACE.search(text):
        cause = "a no-break space, as from a web page; type a plain space"
        return text.count("\n", 0, pasted.end()), cause
    if "unexpected ':'" in cause:
        cause += "; put a space after it, or quote this value"
    elif "flow" in (error.context or "") or "mapping values are not allowed" in cause:
        cause += "; if it is text, quote this value"
    return line, cause
