"""Folders that are built once, named by a hash of their inputs, and never used unless whole."""

import fcntl
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from pydantic import ValidationError

from kubefault.errors import LabError
from kubefault.host.digests import digest
from kubefault.host.resources import GB, free_disk
from kubefault.host.seal import Seal
from kubefault.progress import log, stage

_OTHER_RUN_SECONDS = 3600

# Open until this process ends, each with a shared lock that tells `gc` to leave its entry alone.
_seals_in_use: dict[Path, int] = {}


def cache_root() -> Path:
    chosen = os.environ.get("KUBEFAULT_CACHE")
    return (
        Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("kubefault")
    )


def cached(
    name: str, inputs: Sequence[str | Path], build: Callable[[Path], None], *, room: int = 0
) -> Path:
    """The folder that `build` fills, which takes up to `room` bytes while it does.

    A path among the inputs stands for its content.
    """
    entry = entry_for(name, inputs)
    try:
        lock = acquire(entry.name, f"to build {entry.name}")
        try:
            if entry.exists() and (damage := _damage(entry)):
                log.info("%s is damaged, and will be built again: %s", entry.name, damage)
                shutil.rmtree(entry)
            if not entry.exists():
                ensure_room(room, f"building {entry.name}")
                _build(entry, build)
            _mark_in_use(entry)
        finally:
            lock.release()
    except OSError as error:
        raise LabError(f"cannot build {entry}: {error}") from error
    return entry


def claim(entry: Path) -> bool:
    """Whether it is there and whole. If so, it is in use from now on."""
    lock = acquire(entry.name, f"to let go of {entry.name}")
    try:
        if is_whole := entry.exists() and not _damage(entry):
            _mark_in_use(entry)
        return is_whole
    finally:
        lock.release()


def release(entry: Path) -> None:
    """This process no longer uses it."""
    os.close(_seals_in_use.pop(entry))


def discard(entry: Path) -> None:
    """For an entry whose name no other run can know."""
    release(entry)
    seal_of(entry).unlink()
    shutil.rmtree(entry)
    Path(f"{entry}.lock").unlink(missing_ok=True)


def entry_for(name: str, inputs: Sequence[str | Path]) -> Path:
    return cache_root() / f"{name}-{digest(inputs)}"


def build_of(entry: Path) -> str:
    """An input for what depends on an entry's very bytes, which differ from build to build."""
    return Seal.model_validate_json(seal_of(entry).read_bytes()).build


def seal_of(entry: Path) -> Path:
    """Its time is when the entry was last used."""
    return Path(f"{entry}.seal")


def ensure_room(needed: int, purpose: str) -> None:
    if (free := free_disk(cache_root())) < needed:
        raise LabError(
            f"{purpose} takes up to {needed / GB:.0f} GB, and {cache_root()} has "
            f"{free / GB:.1f} GB free; run `kubefault gc`, or set KUBEFAULT_CACHE to a larger disk"
        )


def lock_named(name: str) -> FileLock:
    """A lock among all the runs that share this cache."""
    # Private, because entries hold the guests' keys.
    cache_root().mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(cache_root() / f"{name}.lock")


def acquire(name: str, awaited: str) -> FileLock:
    lock = lock_named(name)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        with stage(f"waiting for another run {awaited}"):
            try:
                lock.acquire(timeout=_OTHER_RUN_SECONDS)
            except Timeout:
                raise LabError(f"waited {_OTHER_RUN_SECONDS} s for another run {awaited}") from None
    return lock


def _damage(entry: Path) -> str:
    try:
        return Seal.model_validate_json(seal_of(entry).read_bytes()).damage_in(entry)
    except (FileNotFoundError, ValidationError):
        return "there is no record of what it should hold"


def _build(entry: Path, build: Callable[[Path], None]) -> None:
    partial = Path(f"{entry}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(mode=0o700)
    try:
        build(partial)
        seal_of(entry).write_text(Seal.of(partial).model_dump_json())
        partial.rename(entry)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _mark_in_use(entry: Path) -> None:
    seal_of(entry).touch()
    if entry not in _seals_in_use:
        _seals_in_use[entry] = os.open(seal_of(entry), os.O_RDONLY)
        fcntl.flock(_seals_in_use[entry], fcntl.LOCK_SH)
