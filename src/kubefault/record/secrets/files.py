"""The files of a test's folder, as the texts that a secret can be in."""

import io
import json
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kubefault.record.secrets.credentials import strings_of
from kubefault.scenario.sniff import decode


def texts_in(file: Path) -> dict[str, str]:
    """Those of an archive by their names, or else one, named ""."""
    if file.name.endswith(".tar.gz"):
        return dict(text_members(file))
    text = decode(file.read_bytes(), errors="replace")
    if file.suffix != ".jsonl":
        return {"": text}
    # Its strings, once each: far less to search, and without JSON's escapes.
    strings: dict[str, None] = {}
    for line in text.split("\n"):
        with suppress(ValueError):
            strings.update(dict.fromkeys(strings_of(json.loads(line))))
    return {"": "\0".join(strings)}


def text_members(archive: Path) -> Iterator[tuple[str, str]]:
    """As far as it can be read. Links and binary files, archives among them, are passed over."""
    damaged = tarfile.TarError, EOFError, OSError, zlib.error
    packed = io.BytesIO(archive.read_bytes())
    with suppress(*damaged), tarfile.open(fileobj=packed) as members:
        for member in members:
            file = members.extractfile(member) if member.isfile() else None
            if file and b"\0" not in (content := file.read()):
                yield member.name, content.decode("utf-8", "replace")
