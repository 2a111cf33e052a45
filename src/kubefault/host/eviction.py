"""What the cache holds, and removing an entry that no run is using."""

import fcntl
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

from filelock import Timeout

from kubefault.host.cache import cache_root, lock_named, seal_of

_ENTRY = re.compile(r".+-[0-9a-f]{12}(\.partial)?")


def entries() -> list[Path]:
    """With what interrupted builds have left."""
    return [p for p in sorted(cache_root().glob("*")) if p.is_dir() and _is_ours(p)]


def last_use(entry: Path) -> float:
    """An entry with no seal can never be used."""
    return seal_of(entry).stat().st_mtime if seal_of(entry).exists() else 0


def remove_unless_in_use(entry: Path) -> bool:
    with ExitStack() as locks:
        try:
            locks.enter_context(lock_named(entry.name.removesuffix(".partial")).acquire(timeout=0))
            if seal_of(entry).exists():
                seal = locks.enter_context(seal_of(entry).open())
                fcntl.flock(seal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (Timeout, BlockingIOError):
            return False
        # The seal goes first: without it, what an interruption leaves is never taken for whole.
        seal_of(entry).unlink(missing_ok=True)
        shutil.rmtree(entry)
        return True


def _is_ours(folder: Path) -> bool:
    """A folder of the user's may have such a name too, but it has neither a seal nor a lock."""
    marks = (seal_of(folder), Path(f"{folder}.lock"))
    is_marked = folder.suffix == ".partial" or any(mark.exists() for mark in marks)
    return is_marked and _ENTRY.fullmatch(folder.name) is not None
