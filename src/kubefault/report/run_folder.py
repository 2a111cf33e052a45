"""`reports/runs/<id>/`: a folder for each attempt, and `summary.json`."""

import fcntl
import json
import os
import re
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kubefault.errors import InvalidInput

if TYPE_CHECKING:  # every pytest run imports this module
    from kubefault.run.results import AttemptResult

SUMMARY_FORMAT = 1

_RUN_ID = r"\d{8}T\d{6}Z-[0-9a-f]{4}"


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{secrets.token_hex(2)}"


def runs_before(reports: Path, moment: float) -> list[Path]:
    """Those that were last written to before then. The latest is never among them."""
    return [
        run
        for run in sorted(reports.glob("runs/*"))
        if re.fullmatch(_RUN_ID, run.name)
        and run.stat().st_mtime < moment
        and run.resolve() != (reports / "latest").resolve()
    ]


def _is_foreign(latest: Path) -> bool:
    """In this order, because another worker may make the link at any moment."""
    if not os.path.lexists(latest):
        return False
    return not latest.is_symlink() or latest.readlink().parent.name != "runs"


class RunFolder:
    def __init__(self, reports: Path, run_id: str) -> None:
        self._reports = reports
        self.path = reports / "runs" / run_id
        self._claim: int | None = None

    def claim(self) -> bool:
        """False if another process is writing this run. The claim ends with its process."""
        if self._claim is None:
            self._claim = os.open(self.path, os.O_RDONLY)
        with suppress(OSError):  # not every file system has locks
            try:
                fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True

    def release(self) -> None:
        if self._claim is not None:
            os.close(self._claim)
            self._claim = None

    def create(self) -> Path:
        link = self._reports / f".latest-{secrets.token_hex(4)}"
        latest = self._reports / "latest"
        try:
            if _is_foreign(latest):
                raise FileExistsError(f"{latest} exists, and is not a link to a run")
            self.path.mkdir(parents=True, exist_ok=True)
            link.symlink_to(self.path.relative_to(self._reports))
            try:
                link.replace(latest)
            finally:
                link.unlink(missing_ok=True)
        except OSError as error:
            raise InvalidInput(f"cannot write a run to {self._reports}: {error}") from error
        return self.path

    def write_summary(self, results: Sequence["AttemptResult"]) -> None:
        """Replaced whole, so that a reader or a crash never meets half of it."""
        text = json.dumps({"format": SUMMARY_FORMAT, "results": results}, indent=1)
        staged = self.path / "summary.json.new"
        staged.write_text(text + "\n")
        staged.replace(self.path / "summary.json")
