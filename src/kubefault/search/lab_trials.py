"""A search's drafts, run on real nodes."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from kubefault.lab.placement import placements
from kubefault.progress import log
from kubefault.report.stored import StoredTest
from kubefault.scenario.loader import load
from kubefault.search.checkpoints import Checkpoints
from kubefault.search.draft import Draft
from kubefault.search.runner import Runner
from kubefault.search.symptoms import Symptoms, has_started


class LabTrials:
    def __init__(self, runner: Runner, name: str, asked: Mapping[str, str]) -> None:
        self._runner, self._name, self._asked = runner, name, asked
        self._numbers = count(1)
        self._checkpoints = Checkpoints()
        self._has_started = False

    def screen(self, draft: Draft) -> Symptoms:
        return self._run(draft, is_screening=True)

    def confirm(self, draft: Draft) -> Symptoms:
        return self._run(draft, is_screening=False)

    def close(self) -> None:
        self._checkpoints.close()

    def _run(self, draft: Draft, *, is_screening: bool) -> Symptoms:
        """As under pytest, a trial that was lost to a failure of its lab is run again, once."""
        test = self._attempt(draft, is_screening=is_screening)
        self._has_started |= has_started(test)
        if self._has_started and test.result.get("lab_error"):
            log.info("the lab failed; once more, from the start: %s", test.result["reason"])
            self._checkpoints.close()
            self._checkpoints = Checkpoints()
            test = self._attempt(draft, is_screening=is_screening)
        seen = Symptoms.of(test)
        log.info("%s: %s", seen.verdict, seen.reason.partition("\n")[0])
        return seen

    def _attempt(self, draft: Draft, *, is_screening: bool) -> StoredTest:
        """By way of its file, so that what is saved in the end is what has been run."""
        with TemporaryDirectory() as scratch:
            file = Path(scratch, f"{self._name}.yaml")
            file.write_text(draft.text, "utf-8")
            [scenario] = load(file).values()
            [placement] = placements(scenario.lab, self._asked)
            start = self._checkpoints.nearest(scenario, placement.spec) if is_screening else None
            variant = f"{'screening' if is_screening else 'trial'}-{next(self._numbers)}"
            result = self._runner.run(
                file, variant, scenario, placement.spec, is_screening=is_screening, start=start
            )
        test = StoredTest(self._runner.folder.path, result)
        if trial := test.trial():
            self._checkpoints.learn_from(scenario, trial.history)
        return test
