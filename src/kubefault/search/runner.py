"""Running scenarios without pytest, into a run folder like any other."""

import shutil
from collections.abc import Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kubefault.lab.template import Template
from kubefault.progress import log
from kubefault.report.results import Identity, Result, result_of
from kubefault.report.run_folder import RunFolder, new_run_id
from kubefault.report.running_report import RunningReport
from kubefault.report.stored import StoredTest
from kubefault.scenario.attempt import Attempt
from kubefault.scenario.loader import load
from kubefault.scenario.model import Scenario
from kubefault.search.draft import Draft
from kubefault.search.sighting import Sighting
from kubefault.settings import LabSpec


class Runner:
    def __init__(self, reports: Path) -> None:
        self.folder = RunFolder(reports, new_run_id())
        self._results: list[Result] = []
        self._report = RunningReport(self.folder)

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
        self._report.update(self._results)
        return result

    def run_draft(self, name: str, asked: Mapping[str, str], draft: Draft) -> Sighting:
        """By way of its file, so that what is saved in the end is what has been run."""
        with TemporaryDirectory() as scratch:
            file = Path(scratch, f"{name}.yaml")
            file.write_text(draft.text, "utf-8")
            [scenario] = load(file).values()
            [placement] = scenario.lab.placements(asked)
            result = self.run(file, f"trial-{len(self._results) + 1}", scenario, placement.spec)
        log.info("%s: %s", result["verdict"], result["reason"].partition("\n")[0])
        return Sighting.of(StoredTest(self.folder.path, result))
