"""Tar archives whose members belong to root, whoever makes them."""

import io
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    # Modes are set outright: a checkout's depend on its owner's umask.
    executable = member.isdir() or member.mode & 0o100
    member.mode = 0o755 if executable else 0o644
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


def add_bytes(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    archive.addfile(as_root(member), io.BytesIO(content))


@contextmanager
def packed(folder: Path) -> Iterator[BinaryIO]:
    with tempfile.TemporaryFile() as content:
        with tarfile.open(fileobj=content, mode="w", dereference=True) as archive:
            archive.add(folder, ".", filter=as_root)
        content.seek(0)
        yield content
