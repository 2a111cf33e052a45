"""A copy of a scenario lacks the files that stood beside it, and says so."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kubefault.errors import InvalidInput
from kubefault.guests.image_names import image_named
from kubefault.scenario.manifest_files import is_inline
from kubefault.scenario.yaml_source import YamlSource
from kubefault.schema import listed

_NOTE = "# This copy lacks these files and what they name. Put it where the original is to run it:"


def missing_files_note(text: str) -> str:
    """To go at its end, where it moves no line. Nothing, if it needs none or has one."""
    names: list[str] = []
    with suppress(InvalidInput):
        documents = YamlSource(text, "", is_manifest=lambda _: True).documents
        names = [n for n in _named_by(documents) if isinstance(n, str) and not is_inline(n)]
    if not names or _NOTE in text:
        return ""
    return "\n".join(["", _NOTE, *(f"#   {name}" for name in dict.fromkeys(names)), ""])


def _named_by(data: Any) -> Iterator[Any]:
    match data:
        case list():
            yield from (name for item in data for name in _named_by(item))
        case {"fault": _}:
            pass
        case {"include": names} | {"apply": names} | {"file": {"from": names}}:
            yield from listed(names)
        case {"helm": {"chart": chart, **others}}:
            yield from [chart, *listed(others.get("values"))]
        case dict():
            yield from _named_by_a_lab(data.get("lab"))
            yield from _named_by(data.get("steps"))
            if isinstance(variants := data.get("variants"), dict):
                yield from _named_by(list(variants.values()))


def _named_by_a_lab(lab: Any) -> Iterator[Any]:
    for key, value in lab.items() if isinstance(lab, dict) else ():
        if key == "images":
            yield from (each for each in listed(value) if not image_named(str(each)))
        elif key == "files":
            yield from (copy.get("from") for copy in listed(value) if isinstance(copy, dict))
        elif key == "binaries" and isinstance(value, dict):
            yield from value.values()
        elif key == "provision" or key.endswith("_config"):
            yield from listed(value)
