"""Filling a variant's values into a file, where it says `<<name>>`."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from kubefault.errors import InvalidInput, unknown_word
from kubefault.scenario.rounds import ROUND
from kubefault.scenario.yaml_source import Location
from kubefault.schema import Word, as_text, meaning_of

Complain = Callable[[Location, str], InvalidInput]

NAME = r"[A-Za-z_][\w-]*"

_ANY = re.compile(f"<<({NAME})>>")
_SCRIPT_KEYS = ("shell", "run", "landed", "undo", "kubectl")
_CAPITALISED_BOOLEANS = ("True", "TRUE", "False", "FALSE")


@dataclass(frozen=True)
class Filler:
    """In a `repeat`, it leaves `<<round>>` for each round to fill."""

    values: Mapping[str, Any]
    error: Complain
    is_repeated: bool = False

    def filled(self, value: Any, location: Location = ()) -> Any:
        """A whole `<<name>>` keeps its value's type; inside a script it arrives quoted."""
        if isinstance(value, dict):
            inner = replace(self, is_repeated=True) if "repeat" in value else self
            filled = {key: inner.filled(item, (*location, key)) for key, item in value.items()}
            return filled | ({"is": _comparand(filled["is"])} if "is" in filled else {})
        if isinstance(value, list):
            return [self.filled(item, (*location, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or isinstance(value, Word):
            return value
        if whole := _ANY.fullmatch(value):
            return self._look_up(whole, location)
        return _ANY.sub(lambda found: self._spelt(found, location), value)

    def _look_up(self, found: re.Match[str], location: Location) -> Any:
        if found[0] == ROUND and self.is_repeated:
            return ROUND
        if found[1] in self.values:
            return self.values[found[1]]
        if found[0] == ROUND:
            raise self.error(location, f"{ROUND} has a value only in the steps of a `repeat`")
        raise self.error(location, unknown_word("<<name>>", found[1], self.values))

    def _spelt(self, found: re.Match[str], location: Location) -> str:
        if not isinstance(text := as_text(self._look_up(found, location)), str):
            raise self.error(location, f"{found[0]} is not text, so it must stand alone")
        is_round = text == ROUND and self.is_repeated
        return shlex.quote(text) if location[-1] in _SCRIPT_KEYS and not is_round else text


def _comparand(value: Any) -> Any:
    """For `is`, True is a boolean as true is, while yes and no are what a command prints."""
    return meaning_of(value) if as_text(value) in _CAPITALISED_BOOLEANS else value
