"""Hashes of files and folders."""

import hashlib
from collections.abc import Sequence
from pathlib import Path


def file_sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def digest(inputs: Sequence[str | Path]) -> str:
    """A short name. A path stands for its content."""
    parts = []
    for item in inputs:
        if isinstance(item, str):
            parts.append(item)
        elif item.is_dir():
            files = sorted(path for path in item.rglob("*") if path.is_file())
            parts += [f"{path.relative_to(item)} {file_sha256(path)}" for path in files]
        else:
            parts.append(file_sha256(item))
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
