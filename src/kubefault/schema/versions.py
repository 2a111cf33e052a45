"""Versions, and ranges of them. A bare minor stands for all of its releases."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from pydantic import AfterValidator

from kubefault.schema import OneOrMore, Text, problem

_VERSION = r"v?(\d+\.\d+(?:\.\d+)?)"
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "": operator.eq,
}


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


def bounds_of(versions: str) -> list[tuple[str, str]]:
    """`1.32`, `1.29..1.31.4` and `>=1.30,<1.33` alike, as (comparison, version) pairs."""
    text = re.sub(rf"^{_VERSION}\s*\.\.\s*{_VERSION}$", r">=\1,<=\2", versions.strip())
    parts = [re.fullmatch(rf"\s*(?:([<>]=?)|==?)?\s*{_VERSION}\s*", p) for p in text.split(",")]
    if not all(parts):
        raise problem(f"{versions!r} is not a version or a range: 1.32, 1.29..1.31, '>=1.30,<1.33'")
    return [(part[1] or "", part[2]) for part in parts if part]


def in_range(version: str, versions: str) -> bool:
    for comparison, bound in bounds_of(versions):
        depth = min(version.count("."), bound.count(".")) + 1
        if not _COMPARISONS[comparison](version_key(version)[:depth], version_key(bound)[:depth]):
            return False
    return True


def newest_of(wanted: str, available: Iterable[str]) -> str | None:
    return max((v for v in available if in_range(v, wanted)), key=version_key, default=None)


def _checked_range(versions: str) -> str:
    bounds_of(versions)
    return versions


Versions = Annotated[list[Annotated[Text, AfterValidator(_checked_range)]], OneOrMore]
