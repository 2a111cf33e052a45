"""What a scalar means to kubectl. PyYAML differs: to it `y` and `1e3` are text, and 1:30 is 90."""

import base64
import math
import re
from typing import Any

import yaml

from kubefault.schema import SpeltFloat, SpeltInt, Word, meaning_of

_CORE = "tag:yaml.org,2002:"
STRING = f"{_CORE}str"

_TYPES = {"bool": (bool,), "int": (int,), "float": (int, float), "null": (type(None),)}
KNOWN_TAGS = {_CORE + name for name in (*_TYPES, "str", "binary", "timestamp")}

_CONSTANTS = {
    spelling: value
    for value, words in [
        (True, "y yes on true"),
        (False, "n no off false"),
        (None, "~ null"),
        (math.inf, ".inf +.inf"),
        (-math.inf, "-.inf"),
        (math.nan, ".nan .NaN"),
    ]
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
    if spelling != ".Nan"
} | {"": None}
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_INTEGER = re.compile(r"[-+]?(0x[0-9a-f]+|0o[0-7]+|0b[01]+|0|[1-9][0-9]{0,19})", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+\.?[0-9]*)(e[-+]?[0-9]+)?", re.IGNORECASE)


def scalar(text: str, tag: str | None) -> Any:
    """The value, with its spelling if that would be lost. ValueError if it belies its tag."""
    kind = tag and tag.removeprefix(_CORE)
    if kind == "binary":
        return base64.b64decode(text).decode()
    if kind and kind not in _TYPES:
        return text
    value = _plain(text)
    if kind and type(value) not in _TYPES[kind]:
        raise ValueError(text)
    if isinstance(value, bool):
        return value if kind or text in ("true", "false") else Word.of(text, value)
    if isinstance(value, int | float) and str(value) != text:
        value = SpeltInt(value) if isinstance(value, int) else SpeltFloat(value)
        value.spelling = text
    return value


def key(text: str, tag: str | None) -> str:
    """A key is always text."""
    value = meaning_of(scalar(text, tag))
    return Word.of(text, value) if isinstance(value, int | float) else text


def _plain(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    digits = text if text.startswith(("_", "._")) else text.replace("_", "")
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _DECIMAL.fullmatch(digits) and math.isfinite(number := float(digits)):
        return number
    return text


class Dumper(yaml.SafeDumper):
    """Quotes all text that kubectl, or this package, would read as something else."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        if tag == STRING and not isinstance(_plain(value), str):
            style = "'"
        return super().represent_scalar(tag, value, style)
