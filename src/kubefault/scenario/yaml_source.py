"""Reading YAML as people save it, and remembering the line of every value."""

import re
from pathlib import Path
from typing import Any

import yaml

from kubefault.errors import InvalidInput
from kubefault.scenario.sniff import LARGEST_FILE, decode
from kubefault.schema import SpeltFloat, SpeltInt

Location = tuple[str | int, ...]

_MOST_VALUES = 200_000
_DEEPEST = 64
_MERGE = "tag:yaml.org,2002:merge"
_PASTED_SPACE = re.compile(r"^[ -]*(\w+:)?\xa0", re.MULTILINE)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InvalidInput(f"{path}: larger than the limit of 1 MiB")
        return decode(path.read_bytes(), errors="strict").replace("\r\n", "\n")
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InvalidInput(f"{path}:{line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None


class YamlSource:
    def __init__(self, text: str, name: str) -> None:
        self._name = name
        self._lines: dict[Location, int] = {(): 1}
        self._scalars = yaml.SafeLoader("")
        self._values = 0
        try:
            roots = list(yaml.compose_all(text, yaml.SafeLoader))
            documents = [self._construct(root, ()) for root in roots]
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except (yaml.YAMLError, RecursionError) as error:
            raise InvalidInput(f"{name}: cannot be read as YAML: {error}") from None
        self.documents = [document for document in documents if document is not None]

    def error(self, location: Location, message: str) -> InvalidInput:
        """An error at the line of the value, or else of the nearest one that encloses it."""
        known: Location = ()
        for part in location:
            # Passed over if absent: a lone value may have been read as a list of one.
            if (*known, part) in self._lines:
                known = (*known, part)
        return InvalidInput(f"{self._name}:{self._lines[known]}: {message}")

    def _construct(self, node: yaml.Node, location: Location) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES or len(location) > _DEEPEST:
            limits = f"{_MOST_VALUES} values or {_DEEPEST} levels"
            raise self.error(location, f"with its aliases expanded, the file has over {limits}")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._lines[*location, index] = item.start_mark.line + 1
            return [self._construct(item, (*location, i)) for i, item in enumerate(node.value)]
        if node.tag.endswith((":timestamp", ":value", ":merge")):
            return node.value
        try:
            value = self._scalars.construct_object(node)
        except (ValueError, KeyError):
            raise self.error(location, f"cannot read {node.value!r}; quote this value") from None
        if type(value) in (int, float) and str(value) != node.value:
            value = SpeltInt(value) if isinstance(value, int) else SpeltFloat(value)
            value.spelling = node.value
        return value

    def _mapping(self, node: yaml.MappingNode, location: Location) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(location, "a key must be text; quote this value")
            if key.tag == _MERGE:
                bases = self._construct(value, (*location, "<<"))
                for base in bases if isinstance(bases, list) else [bases]:
                    if not isinstance(base, dict):
                        raise self.error(location, "`<<` merges only mappings")
                    inherited = base | inherited
                continue
            self._lines[*location, key.value] = key.start_mark.line + 1
            if key.value in own:
                raise self.error((*location, key.value), f"the key {key.value!r} is given twice")
            own[key.value] = self._construct(value, (*location, key.value))
        return inherited | own

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> InvalidInput:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = error.problem or str(error)
        if r"'\t'" in cause:
            cause = "a tab; indent with spaces"
        elif pasted := _PASTED_SPACE.search(text):
            line = text.count("\n", 0, pasted.end()) + 1
            cause = "a no-break space, as from a web page; type a plain space"
        elif "flow" in (error.context or "") or "mapping values are not allowed" in cause:
            cause += "; if it is text, quote this value"
        return InvalidInput(f"{self._name}:{line}: {cause}")
