"""Tar archives whose members belong to root, whoever makes them."""

import io
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kubefault.errors import LabError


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


def pack(members: Mapping[str, Path | bytes], file: BinaryIO) -> None:
    try:
        with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
            for name, content in members.items():
                if isinstance(content, bytes):
                    add_bytes(archive, name, content)
                else:
                    archive.add(content, name, filter=as_root)
    except OSError as error:
        raise LabError(f"cannot pack {error.filename or 'the files'}: {error.strerror}") from error


@contextmanager
def packed(members: Mapping[str, Path | bytes]) -> Iterator[BinaryIO]:
    # Not in /tmp, which may be memory.
    with tempfile.TemporaryFile(dir="/var/tmp") as content:
        pack(members, content)
        content.seek(0)
        yield content
