"""Where a test's files hold the values of the API's Secrets.

The values are known only while the VM lives, and an export is made later. So their places are
stored, and the export reads them back from there: the folder holds nothing that it did not hold.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from kubefault.errors import InvalidInput
from kubefault.judge.history import Json
from kubefault.judge.masking import LAST_APPLIED
from kubefault.record.secrets.credentials import in_data, inside
from kubefault.record.secrets.files import texts_in
from kubefault.record.secrets.spellings import Finder, from_base64
from kubefault.record.secrets.values import SHORTEST, Credential, is_binary, pieces_of

PLACES = "secret-places.json"

Spans = list[tuple[int, int]]


class Place(BaseModel):
    file: str
    size: int
    member: str
    spans: Spans
    """Each but the last is of base64, and the next counts in what that decodes to."""
    key: str
    number: int
    """The same for every spelling of one value."""
    is_piece: bool


@dataclass(frozen=True)
class Noted:
    """One value: how the files spell it, and the pieces of it that stand alone."""

    key: str
    spellings: list[str]
    pieces: list[str]


_PLACES = TypeAdapter(list[Place])


def note_secrets(folder: Path, secrets: Sequence[Json]) -> None:
    """To be called once every file in and below the folder is complete."""
    values = list({found.value: found for found in _values_of(secrets)}.values())
    sought: dict[str, tuple[int, bool]] = {}
    for number, found in enumerate(values):
        sought |= {p: (number, True) for p in pieces_of(found.value) if len(p) >= SHORTEST}
    sought |= {f.value: (n, False) for n, f in enumerate(values) if not is_binary(f.value)}
    finder, places = Finder(sought), []
    for file in sorted(folder.rglob("*")) if sought else []:
        if not file.is_file() or file.name == PLACES:
            continue
        for member, text in texts_in(file).items():
            firsts = {spelling: (form, at) for form, spelling, at in _search(finder, text)}
            for form, spans in firsts.values():
                number, is_piece = sought[form]
                places.append(
                    Place(
                        file=file.relative_to(folder).as_posix(), size=file.stat().st_size,
                        member=member, spans=spans, key=values[number].key, number=number,
                        is_piece=is_piece,
                    )
                )  # fmt: skip
    if places:
        (folder / PLACES).write_bytes(_PLACES.dump_json(places))


def noted_in(folder: Path) -> list[Noted]:
    """Nothing, for a test in which none was found or whose run is older than these notes."""
    try:
        places = _PLACES.validate_json((folder / PLACES).read_bytes())
    except FileNotFoundError:
        return []
    except ValidationError:
        raise InvalidInput(f"{folder / PLACES} is damaged, so secrets cannot be found") from None
    texts: dict[str, dict[str, str]] = {}
    noted: dict[int, Noted] = {}
    for place in places:
        if not (file := folder / place.file).exists():
            continue
        if file.stat().st_size != place.size:
            raise InvalidInput(
                f"{file} has changed since the test, so the secrets in it cannot be found; "
                "restore it, delete it, or run the test again"
            )
        if place.file not in texts:
            texts[place.file] = texts_in(file)
        text = texts[place.file].get(place.member, "")
        for start, end in place.spans[:-1]:
            text = from_base64(text[start:end]) or ""
        value = noted.setdefault(place.number, Noted(place.key, [], []))
        (value.pieces if place.is_piece else value.spellings).append(text[slice(*place.spans[-1])])
    return list(noted.values())


def _values_of(secrets: Sequence[Json]) -> Iterator[Credential]:
    manifests = []
    for secret in secrets:
        # The items of a list have no kind.
        manifests.append({"kind": "Secret", "data": secret.get("data")})
        with suppress(KeyError, TypeError, ValueError):
            manifests.append(json.loads(secret["metadata"]["annotations"][LAST_APPLIED]))
    for outer in dict.fromkeys(in_data(manifests)):
        yield from (found for found in (outer, *inside(outer)) if len(found.value) >= SHORTEST)


def _search(finder: Finder, text: str) -> Iterator[tuple[str, str, Spans]]:
    """What was sought, how it is spelt, and where."""
    for hit in finder.spelt(text):
        yield hit.text, text[hit.start : hit.end], [(hit.start, hit.end)]
    for blob in finder.encoded(text):
        for form, spelling, spans in _search(finder, blob.text):
            yield form, spelling, [(blob.start, blob.end), *spans]
