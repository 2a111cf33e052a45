"""How many labs this machine can run at once."""

import os
import re
from pathlib import Path

_CORES_A_LAB = 2
_BYTES_A_LAB = 5 * 2**30


def labs_that_fit() -> int:
    return max(1, min(_cores() // _CORES_A_LAB, _free_bytes() // _BYTES_A_LAB))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _free_bytes() -> int:
    meminfo = Path("/proc/meminfo")
    if meminfo.exists() and (found := re.search(r"MemAvailable: +(\d+) kB", meminfo.read_text())):
        return int(found[1]) * 1024
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
