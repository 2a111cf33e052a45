"""A folder for each attempt, inside that of its run."""

import re
from itertools import count
from pathlib import Path


def new_test_folder(run: Path, test_id: str) -> Path:
    """Unique even among parallel workers, because only one of them can make it."""
    name = re.sub(r"[^A-Za-z0-9_.-]+", "_", test_id).strip("_.")[:120] or "test"
    for number in count(1):
        folder = run / (name if number == 1 else f"{name}_{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
    raise AssertionError("unreachable")
