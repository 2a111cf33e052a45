"""A run's summary and page, kept current after each test so that a killed run has them too."""

from collections.abc import Sequence

from kubefault.report.page import Page
from kubefault.report.run_folder import RunFolder
from kubefault.report.stored import tests_of
from kubefault.run.results import AttemptResult


class RunningReport:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._page = Page()

    def update(self, results: Sequence[AttemptResult]) -> None:
        self._folder.write_summary(results)
        self._page.write(self._folder.path / "index.html", tests_of(self._folder.path, results))
