"""What this machine has to offer."""

import os
import re
import shutil
from pathlib import Path

GB = 2**30


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_memory() -> int:
    meminfo = Path("/proc/meminfo")
    if meminfo.exists() and (found := re.search(r"MemAvailable: +(\d+) kB", meminfo.read_text())):
        # In a container, /proc describes the machine around it.
        return min([int(found[1]) * 1024, *_own_memory_limit()])
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2


def free_disk(folder: Path) -> int:
    """Where the folder is, or would be."""
    return shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free


def _own_memory_limit() -> list[int]:
    file = Path("/sys/fs/cgroup/memory.max")
    limit = file.read_text().strip() if file.exists() else "max"
    return [int(limit)] if limit.isdigit() else []
