"""Finding the two releases between which a verdict changes. No VM, no clock."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kubefault.errors import KubefaultError
from kubefault.judge.verdict import Verdict
from kubefault.search.flakiness import HOLDS_IF_FLAKY


class NoChange(KubefaultError):
    """The releases give no pair of different verdicts."""


@dataclass(frozen=True)
class ReleaseVerdict:
    release: str
    verdict: Verdict


class Bisection:
    """One violation counts, since its control held. To count as held takes `holds` trials."""

    def __init__(self, run: Callable[[str], Verdict], holds: int = 1) -> None:
        self.trials: list[ReleaseVerdict] = []
        self._run, self._holds = run, holds

    def change_in(self, releases: Sequence[str]) -> tuple[ReleaseVerdict, ReleaseVerdict]:
        while True:
            pair = self._narrowed(list(releases))
            # A chance pass would have led the search astray, and ends up on this side of the pair.
            [sound] = [side for side in pair if side.verdict == "held"]
            if self._outcome(sound.release, self._holds + 1).verdict != "violated":
                return pair
            self._holds = max(self._holds + 1, HOLDS_IF_FLAKY)

    def _narrowed(self, releases: list[str]) -> tuple[ReleaseVerdict, ReleaseVerdict]:
        before, after = self._end(releases, 0), self._end(releases, -1)
        if before.verdict == after.verdict:
            raise NoChange(
                f"the verdict is {before.verdict} on both {before.release} and "
                f"{after.release}; try a wider range, or --repeat if the bug is a race"
            )
        while releases:
            middle = len(releases) // 2
            found = self._outcome(releases[middle], self._holds)
            if found.verdict == before.verdict:
                before, releases = found, releases[middle + 1 :]
            elif found.verdict == after.verdict:
                after, releases = found, releases[:middle]
            else:
                del releases[middle]
        return before, after

    def _end(self, releases: list[str], side: int) -> ReleaseVerdict:
        """Takes releases off that side until one gives a verdict."""
        while releases:
            if (found := self._outcome(releases.pop(side), self._holds)).verdict != "inconclusive":
                return found
        raise NoChange("fewer than two releases gave a verdict")

    def _outcome(self, release: str, holds: int) -> ReleaseVerdict:
        while True:
            seen = [trial.verdict for trial in self.trials if trial.release == release]
            if "violated" in seen:
                return ReleaseVerdict(release, "violated")
            if seen.count("held") >= holds:
                return ReleaseVerdict(release, "held")
            if "inconclusive" in seen:
                return ReleaseVerdict(release, "inconclusive")
            self.trials.append(ReleaseVerdict(release, self._run(release)))
