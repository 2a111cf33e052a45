"""The one runner: from a test and its lab to results, for pytest and the searches alike."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from kubefault.errors import LabError
from kubefault.judge.history import History
from kubefault.judge.proofs import violations
from kubefault.judge.verdict import Judgement, in_view_of
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.progress import log
from kubefault.run.attempt import Attempt
from kubefault.run.folders import new_test_folder
from kubefault.run.kept_setups import KeptSetUp
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.results import AttemptResult, Identity, result_of
from kubefault.run.setup_inputs import keep_inputs
from kubefault.run.take import Play
from kubefault.scenario.needed_files import missing_files_note
from kubefault.scenario.sniff import decode

# Not under a name that pytest would collect.
PYTHON_COPY = "test.py.txt"


@dataclass(frozen=True)
class Job:
    """One test on one lab. A Python test has a `python_file`, and no `scenario_file`."""

    identity: Identity
    plan: Plan
    scenario_file: Path | None = None
    python_file: Path | None = None


class Runner:
    """What the jobs of one run share.

    `run_folder` makes the run's folder, and is not called until a job begins. `review` is shown
    each result as soon as it is known, and what it returns is what counts.
    """

    def __init__(
        self, run_folder: Callable[[], Path], review: Callable[[AttemptResult], AttemptResult]
    ) -> None:
        self.run_folder, self.review = run_folder, review
        # By `repr`, because a set-up step may hold a list or a dictionary, which has no hash.
        self._labs: dict[str, LabSnapshot | LabError] = {}

    def snapshot_of(self, spec: LabSpec) -> LabSnapshot:
        """A lab that could not be built is not tried again for each of its tests."""
        if (key := repr(spec)) not in self._labs:
            try:
                self._labs[key] = LabSnapshot(spec)
            except LabError as error:
                self._labs[key] = error
        if isinstance(lab := self._labs[key], LabError):
            raise lab
        return lab

    def has_built(self, spec: LabSpec) -> bool:
        lab = self._labs.get(repr(spec))
        return lab is not None and not isinstance(lab, LabError)


class Attempts:
    """Those at one job, each with its folder and its result. They are the caller's to `close`.

    A job that is inconclusive because a lab that had been built was lost runs once more.
    """

    def __init__(self, runner: Runner, job: Job) -> None:
        self.job = job
        self.results: list[AttemptResult] = []
        self._runner = runner
        self._current: Attempt | None = None

    @property
    def current(self) -> Attempt:
        """Begun when it is first asked for, which a Python test's fixtures do before its body."""
        return self._current or self._begin()

    def conclude(
        self,
        further_pairs: int,
        *,
        new_play: Callable[[], Play] | None = None,
        worth_holding: Callable[[Judgement], bool] = lambda _: False,
        start: Checkpoint | None = None,
        set_up: KeptSetUp | None = None,
    ) -> AttemptResult:
        """With its controls. Each attempt has a play of its own, or else the planned steps.

        Only the first attempt's trial and control go on from `start` or `set_up`, which must
        precede any cause.
        """
        if start:
            self._begin(start)

        def whole(attempt: Attempt) -> Judgement:
            if set_up and not self.results:
                attempt.run_from(set_up)
            else:
                attempt.run(new_play() if new_play else None)
            return attempt.conclude(further_pairs, worth_holding)

        return self._judged_by(whole)

    def screen(self, start: Checkpoint | None = None) -> AttemptResult:
        """A second attempt does not use `start`, which may be what failed."""
        self._begin(start)
        return self._judged_by(Attempt.screen)

    def record(self, judgement: Judgement) -> AttemptResult:
        """Also for a job that ended before it was judged, or before it began."""
        attempt = self._current
        result = result_of(
            self.job.identity,
            attempt.first.history if attempt else History(),
            judgement,
            attempt=len(self.results) + 1,
            folder=attempt.folder.name if attempt else None,
            seconds=attempt.seconds if attempt else 0,
            lab_error=attempt is not None and attempt.lost_its_lab,
        )
        # Whatever the verdict, because a later repeat may yet confirm the violation.
        if "violated" in result["checks"].values():
            keep_inputs(self._runner.run_folder(), self.job.identity.spec)
        self.results.append(self._runner.review(result))
        return self.results[-1]

    def close(self) -> None:
        if self._current is not None:
            self._current.close()
            self._current = None  # its history is on disk, and a run has many

    def _judged_by(self, judged: Callable[[Attempt], Judgement]) -> AttemptResult:
        result = self.record(judged(self.current))
        if result["verdict"] == "inconclusive" and self._lost_a_built_lab:
            log.info("the lab failed; once more, from the start: %s", result["reason"])
            earlier = violations(self.current.first.history)
            self.close()
            judgement = judged(self.current)
            result = self.record(in_view_of(earlier, judgement, self.current.first.history))
        return result

    @property
    def _lost_a_built_lab(self) -> bool:
        was_lost = self.current.lost_its_lab and not self.current.is_held
        return was_lost and self._runner.has_built(self.job.identity.spec)

    def _begin(self, start: Checkpoint | None = None) -> Attempt:
        job, runner = self.job, self._runner
        log.info("%s", job.identity, extra={"gap": "\n"})
        folder = new_test_folder(runner.run_folder(), str(job.identity))
        if job.scenario_file:
            _keep_a_copy(job.scenario_file, folder / "scenario.yaml.txt")
        if job.python_file:
            # As UTF-8, whichever encoding it declares.
            (folder / PYTHON_COPY).write_text(decode_source(job.python_file.read_bytes()), "utf-8")
        if start:
            log.info("going on from a snapshot after step %d", len(start.steps))
        self._current = Attempt(
            lambda: Checkpoint(runner.snapshot_of(job.identity.spec)), job.plan, folder, start
        )
        return self._current


def _keep_a_copy(scenario: Path, copy: Path) -> None:
    content = scenario.read_bytes()
    note = missing_files_note(text := decode(content, errors="replace"))
    copy.write_bytes((text + note).encode() if note else content)
