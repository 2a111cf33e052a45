"""An interrupted test has no pytest report to carry its results, so they wait in a file.

That way they reach the summary from an xdist worker too.
"""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubefault.run.results import AttemptResult


def leave_results(run: Path, results: Sequence["AttemptResult"]) -> None:
    """The last of them is the attempt that was interrupted."""
    *earlier, last = results
    staged = run / f".interrupted-{os.getpid()}"
    staged.write_text(json.dumps([*earlier, {**last, "interrupted": True}]))
    staged.replace(staged.with_suffix(".json"))


def collect_results(run: Path) -> Iterator[list["AttemptResult"]]:
    for file in sorted(run.glob(".interrupted-*.json")):
        yield json.loads(file.read_bytes())
        file.unlink()
