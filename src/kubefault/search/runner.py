"""Running scenarios without pytest, into a run folder like any other."""

import shutil
from contextlib import closing
from functools import cache
from pathlib import Path

from kubefault.lab.template import Template
from kubefault.report.page import Page
from kubefault.report.results import Identity, Result, result_of
from kubefault.report.run_folder import RunFolder, new_run_id
from kubefault.report.stored import tests_of
from kubefault.scenario.attempt import Attempt
from kubefault.scenario.model import Scenario
from kubefault.settings import LabSpec


class Runner:
    def __init__(self, reports: Path) -> None:
        self.folder = RunFolder(reports, new_run_id())
        self._results: list[Result] = []
        self._page = Page()

    def run(self, file: Path, variant: str | None, scenario: Scenario, spec: LabSpec) -> Result:
        identity = Identity(file.stem, variant, spec, scenario.summary, scenario.upstream)
        self.folder.create()
        folder = self.folder.new_test_folder(str(identity))
        shutil.copyfile(file, folder / "scenario.yaml.txt")
        template = cache(lambda: Template(spec))
        with closing(Attempt(template, folder, scenario.steps, scenario.reproduces)) as attempt:
            attempt.perform_planned()
            judgement = attempt.conclude()
        result = result_of(
            identity,
            attempt.history,
            judgement,
            folder=folder.name,
            seconds=attempt.seconds,
            lab_error=attempt.lost_its_lab,
        )
        self._results.append(result)
        self.folder.write_summary(self._results)
        self._page.write(self.folder.path / "index.html", tests_of(self.folder.path, self._results))
        return result
