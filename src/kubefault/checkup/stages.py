"""Stages that depend on one another, and the table of how they went."""

import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from kubefault.errors import KubefaultError
from kubefault.progress import log

Result = Literal["passed", "FAILED", "interrupted", "not run"]

_MOST_WORDS = 70


@dataclass(frozen=True)
class Stage:
    """`work` says in a few words what it saw, or raises.

    `evidence` gives the folders that have its histories and logs.
    """

    name: str
    work: Callable[[], str]
    needs: str = ""
    evidence: Callable[[], Sequence[Path]] = tuple


@dataclass(frozen=True)
class Row:
    """`said` is whole. The table has only its beginning."""

    stage: str
    result: Result
    said: str
    seconds: float | None = None
    evidence: Sequence[Path] = ()


def go_through(stages: Sequence[Stage]) -> list[Row]:
    """Never raises: how far a lab got is worth most when something unforeseen stopped it."""
    rows: dict[str, Row] = {}
    for number, stage in enumerate(stages, 1):
        needed = rows[stage.needs] if stage.needs else None
        if any(row.result == "interrupted" for row in rows.values()):
            row = Row(stage.name, "not run", "the checkup was interrupted")
        elif needed and needed.result == "FAILED":
            row = Row(stage.name, "not run", f"because {needed.stage} failed")
        elif needed and needed.result == "not run":
            row = replace(needed, stage=stage.name)
        else:
            log.info("[%d/%d] %s ...", number, len(stages), stage.name)
            row = _tried(stage)
            log.info("[%d/%d] %s %s: %s", number, len(stages), stage.name, row.result, row.said)
        rows[stage.name] = row
    return list(rows.values())


def table(rows: Sequence[Row]) -> str:
    cells = [("stage", "result", "seconds", "")] + [
        (r.stage, r.result, "" if r.seconds is None else f"{r.seconds:.0f}", _beginning(r.said))
        for r in rows
    ]
    first, second = (max(len(line[column]) for line in cells) for column in (0, 1))
    return "\n".join(
        f"{stage:<{first}}  {result:<{second}}  {seconds:>7}  {words}".rstrip()
        for stage, result, seconds, words in cells
    )


def _tried(stage: Stage) -> Row:
    started = time.monotonic()
    result: Result
    try:
        result, said = "passed", stage.work()
    except KubefaultError as error:
        result, said = "FAILED", str(error)
    except Exception as error:
        result, said = "FAILED", f"kubefault did not expect {error!r}\n{traceback.format_exc()}"
    except KeyboardInterrupt:
        result, said = "interrupted", "by the user"
    return Row(stage.name, result, said, time.monotonic() - started, stage.evidence())


def _beginning(said: str) -> str:
    line = said.strip().partition("\n")[0]
    return line if len(line) <= _MOST_WORDS else f"{line[: _MOST_WORDS - 4]} ..."
