"""What a cache entry held when it was built, so that damage shows before the entry is used."""

import errno
import os
import secrets
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

_BLOCK = 2**16
_ZEROS = bytes(_BLOCK)


class _File(BaseModel):
    size: int
    modified: int
    checksum: int


class Seal(BaseModel):
    format: Literal[1] = 1
    build: str
    files: dict[str, _File]

    @classmethod
    def of(cls, folder: Path) -> Self:
        files = {
            str(path.relative_to(folder)): _File(
                size=path.stat().st_size, modified=path.stat().st_mtime_ns, checksum=_checksum(path)
            )
            for path in folder.rglob("*")
            if path.is_file()
        }
        return cls(build=secrets.token_hex(8), files=files)

    def damage_in(self, folder: Path) -> str:
        """A file is read only if its time has changed, as it does in a copy of the cache."""
        for name, sealed in self.files.items():
            if not (path := folder / name).is_file():
                return f"{name} is missing"
            if (now := path.stat()).st_size != sealed.size:
                return f"{name} has {now.st_size} bytes, not {sealed.size}"
            if now.st_mtime_ns != sealed.modified:
                if _checksum(path) != sealed.checksum:
                    return f"{name} has changed"
                os.utime(path, ns=(now.st_atime_ns, sealed.modified))
        return ""


def _checksum(path: Path) -> int:
    """Disks and RAM are mostly holes. A hole counts the same as zeros, which a copy may make it."""
    checksum = 0
    with path.open("rb", buffering=0) as file:
        for offset, block in _blocks_with_data(file.fileno()):
            if block != _ZEROS[: len(block)]:
                checksum = zlib.crc32(block, zlib.crc32(offset.to_bytes(8), checksum))
    return checksum


def _blocks_with_data(descriptor: int) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while True:
        try:
            offset = os.lseek(descriptor, offset, os.SEEK_DATA) // _BLOCK * _BLOCK
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        yield offset, os.pread(descriptor, _BLOCK, offset)
        offset += _BLOCK
