"""A search's trials, in a run folder like any other."""

from contextlib import closing
from pathlib import Path

from kubefault.lab.spec import LabSpec
from kubefault.report.run_folder import RunFolder, new_run_id
from kubefault.report.running_report import RunningReport
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.results import AttemptResult, Identity
from kubefault.run.runner import Attempts, Job, Runner
from kubefault.run.take import Play
from kubefault.scenario.model import Scenario


def job_of(file: Path, variant: str | None, scenario: Scenario, spec: LabSpec) -> Job:
    identity = Identity(file.stem, variant, spec, scenario.summary, scenario.upstream)
    return Job(identity, Plan(scenario.steps, scenario.reproduces), file)


class RecordedRun:
    def __init__(self, reports: Path) -> None:
        self.folder = RunFolder(reports, new_run_id())
        self.runner = Runner(self.folder.create, self._publish)
        self._results: list[AttemptResult] = []
        self._report = RunningReport(self.folder)

    def conclude(self, job: Job, further_pairs: int, play: Play | None = None) -> AttemptResult:
        with closing(Attempts(self.runner, job)) as attempts:
            return attempts.conclude(further_pairs, new_play=(lambda: play) if play else None)

    def screen(self, job: Job, start: Checkpoint | None) -> AttemptResult:
        with closing(Attempts(self.runner, job)) as attempts:
            return attempts.screen(start)

    def _publish(self, result: AttemptResult) -> AttemptResult:
        self._results.append(result)
        self._report.update(self._results)
        return result
