"""Folders that are built once, named by a hash of their inputs, and never seen half-made."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from kubefault.errors import LabError
from kubefault.progress import stage

_OTHER_RUN_SECONDS = 3600


def cache_root() -> Path:
    chosen = os.environ.get("KUBEFAULT_CACHE")
    return (
        Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("kubefault")
    )


def cached(name: str, inputs: Sequence[str | Path], build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills. A path among the inputs stands for its content."""
    entry = cache_root() / f"{name}-{digest(inputs)}"
    if entry.is_dir():
        return entry
    try:
        lock = acquire(entry.name, f"to build {entry.name}")
        try:
            if not entry.is_dir():
                _build(entry, build)
        finally:
            lock.release()
    except OSError as error:
        raise LabError(f"cannot build {entry}: {error}") from error
    return entry


def file_sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def acquire(name: str, awaited: str) -> FileLock:
    """A lock among all the runs that share this cache."""
    # Private, because entries hold the guests' keys.
    cache_root().mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(cache_root() / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with stage(f"waiting for another run {awaited}"):
            try:
                lock.acquire(timeout=_OTHER_RUN_SECONDS)
            except Timeout:
                raise LabError(f"waited {_OTHER_RUN_SECONDS} s for another run {awaited}") from None
    return lock


def _build(entry: Path, build: Callable[[Path], None]) -> None:
    partial = Path(f"{entry}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(mode=0o700)
    try:
        build(partial)
        partial.rename(entry)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def digest(inputs: Sequence[str | Path]) -> str:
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
