"""A Python test as a play. A plain `assert` that fails is a check like any other."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kubefault.errors import KubefaultError, StepFailed
from kubefault.run.take import Take
from kubefault.scenario.implicit_steps import AssertStep, is_pause
from kubefault.scenario.steps import BaseStep

Kinds = tuple[type[BaseException], ...]


@dataclass(frozen=True)
class _Ending:
    """Where an exception left the test: by `line` of its own body, after so many `steps`."""

    place: str
    line: int
    steps: int
    evidence: str

    def is_past(self, other: "_Ending") -> bool:
        return self.place != other.place and self.line > other.line and self.steps >= other.steps


class Function:
    """`failures` are exceptions that mean what `AssertionError` does; `exits` skip the test.

    `before` are the steps that the test's fixtures took. They run once, so these are replayed.
    """

    def __init__(
        self,
        call: Callable[[], object],
        file: Path,
        before: Sequence[BaseStep],
        failures: Kinds,
        exits: Kinds,
    ) -> None:
        self.raised: BaseException | None = None  # in its first run
        self._call, self._file, self._before = call, file, before
        self._failures: Kinds = (AssertionError, *failures)
        self._exits = exits
        self._caught: Kinds = (Exception, *failures, *exits)
        self._has_run = False
        self._failed: _Ending | None = None

    def __call__(self, take: Take) -> None:
        is_first, self._has_run = not self._has_run, True
        take.prepare()
        for step in self._before[len(take.steps) if is_first else 0 :]:
            take.perform(step)
        try:
            self._call()
        except self._caught as error:
            if is_first and not isinstance(error, KubefaultError):
                self.raised = error
            if not (is_first and isinstance(error, self._exits)):
                self._end_with(error, take, is_first=is_first)
        else:
            self._note_that_it_held(take)

    def _end_with(self, error: BaseException, take: Take, *, is_first: bool) -> None:
        ending = self._ending_of(error, take)
        is_past = self._failed is not None and ending.is_past(self._failed)
        if is_past and not (take.lost_its_lab or self._hides_an_earlier_one(error)):
            self._note_that_it_held(take)
        if isinstance(error, KubefaultError):
            raise error
        if not isinstance(error, self._failures) or isinstance(error, self._exits):
            raise StepFailed(f"the test raised {type(error).__name__} at {ending.place}: {error}")
        if is_first:
            self._failed = ending
        take.perform(AssertStep(**{"assert": ending.place}, evidence=ending.evidence))

    def _hides_an_earlier_one(self, error: BaseException) -> bool:
        """A `finally` runs on a later line, whether or not the test got past its `assert`."""
        if (earlier := error.__context__) is None:
            return False
        files = {Path(frame.filename) for frame in traceback.extract_tb(earlier.__traceback__)}
        return self._file in files or self._hides_an_earlier_one(earlier)

    def _note_that_it_held(self, take: Take) -> None:
        if self._failed is not None:
            place = {"assert": self._failed.place}
            take.perform(AssertStep(**place, held=True, evidence="the test got past it"))

    def _ending_of(self, error: BaseException, take: Take) -> _Ending:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if Path(frame.filename) == self._file] or frames
        said = " ".join(line.strip() for line in str(error).strip().splitlines()[:3])
        return _Ending(
            place=f"{Path(own[-1].filename).name}:{own[-1].lineno}",
            line=own[0].lineno or 0,
            steps=sum(not is_pause(step) for step in take.asked),
            evidence=said[:500] or own[-1].line or type(error).__name__,
        )
