"""Running scenarios without pytest, into a run folder like any other."""

import shutil
from contextlib import closing
from pathlib import Path

from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.report.run_folder import RunFolder, new_run_id
from kubefault.report.running_report import RunningReport
from kubefault.run.attempt import Attempt
from kubefault.run.folders import new_test_folder
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.results import AttemptResult, Identity, result_of
from kubefault.scenario.model import Scenario


class Runner:
    def __init__(self, reports: Path) -> None:
        self.folder = RunFolder(reports, new_run_id())
        self._results: list[AttemptResult] = []
        self._report = RunningReport(self.folder)

    def run(
        self,
        file: Path,
        variant: str | None,
        scenario: Scenario,
        spec: LabSpec,
        *,
        is_screening: bool = False,
        start: Checkpoint | None = None,
        further_pairs: int = 0,
    ) -> AttemptResult:
        identity = Identity(file.stem, variant, spec, scenario.summary, scenario.upstream)
        self.folder.create()
        folder = new_test_folder(self.folder.path, str(identity))
        shutil.copyfile(file, folder / "scenario.yaml.txt")
        plan = Plan(scenario.steps, scenario.reproduces)
        attempt = Attempt(lambda: start or Checkpoint(LabSnapshot(spec)), plan, folder)
        with closing(attempt):
            if is_screening:
                judgement = attempt.screen()
            else:
                attempt.run()
                judgement = attempt.conclude(further_pairs)
        result = result_of(
            identity,
            attempt.first.history,
            judgement,
            folder=folder.name,
            seconds=attempt.seconds,
            lab_error=attempt.lost_its_lab,
        )
        self._results.append(result)
        self._report.update(self._results)
        return result
