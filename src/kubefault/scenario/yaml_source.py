"""Reading YAML and JSON as people save them, and finding the line of any value."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kubefault.errors import InvalidInput
from kubefault.scenario import scalars
from kubefault.scenario.sniff import LARGEST_FILE, decode
from kubefault.scenario.syntax import Node, Unreadable, parse

Location = tuple[str | int, ...]

_MOST_VALUES = 200_000
_DEEPEST = 64


def path_in(folder: Path, written: str | Path) -> Path:
    """As in a shell, a `~` that names no user is part of the name."""
    if "\0" in str(written):
        raise InvalidInput(f"{str(written)!r} is not a path")
    return folder / os.path.expanduser(written)  # noqa: PTH111


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    try:
        if path.stat().st_size > largest:
            raise InvalidInput(f"{path}: larger than the limit of {largest // 2**20} MiB")
        return decode(path.read_bytes(), errors="strict").replace("\r\n", "\n")
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InvalidInput(f"{path}:{line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None


class YamlSource:
    """Where `is_manifest`, kubectl's rules apply: the later of two keys wins, and tags are free."""

    def __init__(
        self, text: str, name: str, is_manifest: Callable[[Location], bool] = lambda _: False
    ) -> None:
        self._name, self._is_manifest = name, is_manifest
        self._values, self._most_values = 0, max(_MOST_VALUES, len(text))
        try:
            read = [(root, self._construct(root, ())) for root in parse(text)]
        except Unreadable as error:
            raise InvalidInput(f"{name}:{error.line}: {error.cause}") from None
        except RecursionError:
            raise InvalidInput(f"{name}: the file has over {_DEEPEST} levels") from None
        except UnicodeEncodeError:
            raise InvalidInput(f"{name}: not UTF-8 text") from None
        self._roots = [root for root, document in read if document is not None]
        self.documents = [document for _, document in read if document is not None]

    def error(self, location: Location, message: str, document: int = 0) -> InvalidInput:
        """An error at the line of the value, or else of the nearest one that encloses it."""
        node = self._roots[document] if self._roots else Node(1, "")
        line = node.line
        for part in location:
            # Passed over if absent: a lone value may have been read as a list of one.
            line, node = _children(node).get(part, (line, node))
        return InvalidInput(f"{self._name}:{line}: {message}")

    def _construct(self, node: Node, location: Location) -> Any:
        self._values += 1
        if self._values > self._most_values or len(location) > _DEEPEST:
            limits = f"{self._most_values} values or {_DEEPEST} levels"
            raise Unreadable(node.line, f"with its aliases expanded, the file has over {limits}")
        if node.is_mapping:
            return self._mapping(node, location)
        if isinstance(node.value, list):
            return [self._construct(item, (*location, i)) for i, item in enumerate(node.value)]
        return self._scalar(scalars.scalar, node, location)

    def _scalar(
        self, read: Callable[[str, str | None], Any], node: Node, location: Location
    ) -> Any:
        if not isinstance(node.value, str):
            raise Unreadable(node.line, "a key must be text; quote this value")
        if node.tag and node.tag not in scalars.KNOWN_TAGS and not self._is_manifest(location):
            raise Unreadable(node.line, f"YAML takes {node.tag!r} for a tag; quote this value")
        try:
            return read(node.value, node.tag)
        except ValueError:
            raise Unreadable(node.line, f"cannot read {node.value!r}; quote this value") from None

    def _mapping(self, node: Node, location: Location) -> dict[str, Any]:
        is_manifest = self._is_manifest(location)
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.pairs:
            name = self._scalar(scalars.key, key, location)
            if name == "<<" and key.tag != scalars.STRING:
                bases = self._bases(value, location)
                own, inherited = (own | bases, {}) if is_manifest else (own, bases | inherited)
            elif name in own and not is_manifest:
                raise Unreadable(key.line, f"the key {name!r} is given twice")
            else:
                own[name] = self._construct(value, (*location, name))
        return inherited | own

    def _bases(self, node: Node, location: Location) -> dict[str, Any]:
        bases = self._construct(node, (*location, "<<"))
        whole: dict[str, Any] = {}
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise Unreadable(node.line, "`<<` merges only mappings")
            whole = base | whole
        return whole


def _children(node: Node) -> dict[str | int, tuple[int, Node]]:
    if node.is_mapping:
        return {str(key.value): (key.line, value) for key, value in node.pairs}
    items = node.value if isinstance(node.value, list) else []
    return {index: (item.line, item) for index, item in enumerate(items)}
