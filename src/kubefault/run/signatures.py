"""Looking out for the signatures of the known bugs that a scenario declares for this lab."""

from collections.abc import Sequence

from kubefault.judge.conditions import BaseCondition
from kubefault.judge.history import History, KnownBug
from kubefault.record.observer import Observer
from kubefault.run.windows import Windows
from kubefault.scenario.model import Reproduces


class Signatures:
    def __init__(self, bugs: Sequence[Reproduces], observer: Observer, windows: Windows) -> None:
        self._bugs, self._observer, self._windows = bugs, observer, windows
        self._due = [bug.shows for bug in bugs if bug.shows]
        self._sought: list[BaseCondition] = []

    def start_looking(self) -> None:
        for signature in self._due:
            self._observer.start_sampling(signature)
        self._sought += self._due
        self._due = []

    def drop_those_seen(self) -> None:
        """Once is enough, and every sample takes time from a slow guest."""
        for signature in list(self._sought):
            seen, _ = self._windows.sighting(signature, is_final=False)
            if seen:
                self._sought.remove(signature)
                self._observer.stop_sampling(signature)

    def are_all_seen(self) -> bool:
        self.drop_those_seen()
        return not (self._due or self._sought)

    def record(self, history: History) -> None:
        for bug in self._bugs:
            seen, evidence = None, ""
            if bug.shows:
                seen, evidence = self._windows.sighting(bug.shows, is_final=True)
            history.add(
                KnownBug(
                    at=history.now(),
                    checks=bug.checks,
                    sometimes=bug.sometimes,
                    shows=bug.shows.plain() if bug.shows else None,
                    shown=bool(seen) if bug.shows else None,
                    seen_at=seen.at if seen else None,
                    evidence=evidence,
                )
            )
