"""A search's drafts, run on real nodes."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from kubefault.lab.placement import placements
from kubefault.lab.spec import LabSpec
from kubefault.progress import log
from kubefault.report.stored import StoredTest
from kubefault.run.checkpoints import Checkpoints, ends_worth_saving
from kubefault.run.plan import Checkpoint, Plan
from kubefault.scenario.loader import load
from kubefault.search.draft import Draft
from kubefault.search.recorded_run import RecordedRun, job_of
from kubefault.search.symptoms import Symptoms


class LabTrials:
    def __init__(self, run: RecordedRun, name: str, asked: Mapping[str, str]) -> None:
        self._recorded, self._name, self._asked = run, name, asked
        self._numbers = count(1)
        self._checkpoints = Checkpoints(run.runner.snapshot_of)

    def screen(self, draft: Draft) -> Symptoms:
        return self._run(draft, is_screening=True)

    def confirm(self, draft: Draft) -> Symptoms:
        return self._run(draft, is_screening=False)

    def close(self) -> None:
        self._checkpoints.close()

    def _start_of(self, plan: Plan, spec: LabSpec) -> Checkpoint | None:
        """First saves what it shares with the trial before, which the next is likely to share."""
        checkpoints = self._checkpoints
        saved = checkpoints.latest_for(plan, spec)
        # A race must be run again each time, not saved.
        if not plan.known_bugs or any(bug.sometimes for bug in plan.known_bugs):
            return None
        ends = ends_worth_saving(plan.steps, checkpoints.timed, len(saved.steps) if saved else 0)
        checkpoints.save(plan, spec, list(ends))
        return checkpoints.latest_for(plan, spec)

    def _run(self, draft: Draft, *, is_screening: bool) -> Symptoms:
        """By way of its file, so that what is saved in the end is what has been run."""
        with TemporaryDirectory() as scratch:
            file = Path(scratch, f"{self._name}.yaml")
            file.write_text(draft.text, "utf-8")
            [scenario] = load(file).values()
            [placement] = placements(scenario.lab, self._asked)
            variant = f"{'screening' if is_screening else 'trial'}-{next(self._numbers)}"
            job = job_of(file, variant, scenario, placement.spec)
            if is_screening:
                result = self._recorded.screen(job, self._start_of(job.plan, placement.spec))
            else:
                result = self._recorded.conclude(job, further_pairs=0)
        if result["attempt"] > 1:
            self._checkpoints.close()  # one of them may be what failed
        test = StoredTest(self._recorded.folder.path, result)
        if trial := test.trial():
            self._checkpoints.learn_from(scenario.steps, trial.history)
        seen = Symptoms.of(test)
        log.info("%s: %s", seen.verdict, seen.reason.partition("\n")[0])
        return seen
