"""Comparing what was seen with what a user wrote: by type and by value, not as text."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from kubefault.schema import as_text

_SUFFIXES = {
    **{suffix: Decimal(1000) ** power for power, suffix in enumerate("num.kMGTPE", -3)},
    **{f"{letter}i": Decimal(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}
_QUANTITY = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)([KMGTPE]i|[numkMGTPE])?")
_SIZE = re.compile(r"[\d.]+ ?[kmgt]i?b?", re.IGNORECASE)
_TRUTH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Incomparable(Exception):
    """Neither answer would be honest. The message goes on from a sentence about the value."""


def quantity(text: str) -> Decimal | None:
    """The value of a number, or of a Kubernetes quantity such as 500m or 64Mi."""
    found = _QUANTITY.fullmatch(text)
    return Decimal(found[1]) * _SUFFIXES.get(found[2], 1) if found else None


def spelling(value: Any) -> str:
    """As `kubectl get -o jsonpath` prints it."""
    if isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"), sort_keys=True)
    return str(as_text(value))


def is_found(pattern: str, text: str) -> bool:
    """As in grep, `^` and `$` hold at each line, and no line starts after the last line end."""
    found = re.search(pattern, text, re.MULTILINE)
    return found is not None and not (found.start() == len(text) and text.endswith("\n"))


def fits(pattern: str, text: str) -> bool:
    """`^ok$` may be asked of the whole text, as Python reads it, or of any line, as grep does."""
    on_a_line = is_found(pattern, text)
    if on_a_line and not re.search(pattern, text):
        raise Incomparable(r"where only one line matches; begin with (?m), or write \A and \Z")
    return on_a_line


def number(value: Any) -> float:
    if (amount := quantity(spelling(value))) is None:
        raise Incomparable("which is not a number")
    return float(amount)


def equal(value: Any, wanted: str) -> bool:
    if isinstance(value, str):
        return value == wanted or _same_text(value, wanted)
    seen = spelling(value)
    if seen == wanted:
        return True
    match value:
        case bool() if wanted.lower() not in _TRUTH_WORDS:
            raise Incomparable(f"a boolean, which can never be {wanted!r}")
        case bool():
            return value == _TRUTH_WORDS[wanted.lower()]
        case int() | float() if quantity(wanted) is None:
            raise Incomparable(f"a number, which can never be {wanted!r}")
        case int() | float():
            return quantity(seen) == quantity(wanted)
        case dict() | list():
            with suppress(ValueError):
                if type(meant := json.loads(wanted)) is type(value):
                    return spelling(meant) == seen
            raise Incomparable(f"which can never be {wanted!r}; name a field, or add [*]")
    return _same_text(seen, wanted)


@lru_cache(maxsize=256)  # a filter asks the same of every version of every object
def _same_text(seen: str, wanted: str) -> bool:
    """Of two different spellings."""
    if seen.lower() in _TRUTH_WORDS:
        if _TRUTH_WORDS[seen.lower()] != _TRUTH_WORDS.get(wanted.lower()):
            return False
        if seen.lower() in ("true", "false"):  # the API spells both true and True
            return True
    elif (amount := quantity(seen)) is not None:
        if quantity(wanted) is None and _SIZE.fullmatch(wanted):
            raise Incomparable(f"a quantity, which {wanted!r} is not; write it as 64Mi or 64M")
        if amount != quantity(wanted):
            return False
        # The versions 1.30 and 1.3 differ, and so may the modes 0755 and 755.
        is_version = all(re.fullmatch(r"\d+\.\d+", text) for text in (seen, wanted))
        if not (is_version or any(re.match(r"0\d", text) for text in (seen, wanted))):
            return True
    elif seen.lower() != wanted.lower():
        return False
    raise Incomparable(f"which may or may not be what {wanted!r} means; spell it the same way")
