"""Looking at something about once a second, in the background, while anyone wants it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from kubefault.judge.history import Entry, History

E = TypeVar("E", bound=Entry)


class Sampler(Generic[E]):
    """`look` takes the time and returns entries. `blank` makes those that say why there is none."""

    def __init__(
        self,
        history: History,
        look: Callable[[float], list[E]],
        blank: Callable[[float, str], E],
        period: float = 1,
    ) -> None:
        self._history, self._look, self._blank, self._period = history, look, blank, period
        self._looking = threading.RLock()
        self._stopped = threading.Event()
        self._users = 0
        self._last_ended = 0.0
        self._failure: Exception | None = None

    def acquire(self) -> None:
        self._users += 1
        if self._users == 1:
            self._stopped = threading.Event()
            threading.Thread(target=self._repeat, args=[self._stopped], daemon=True).start()

    def release(self) -> None:
        self._users -= 1
        if self._users == 0:
            self.stop()

    def stop(self) -> None:
        self._stopped.set()

    @contextmanager
    def paused(self, why: str) -> Iterator[None]:
        with self._looking:
            if self._users:
                self._history.add(self._blank(self._history.now(), why))
            yield

    def look_now(self, at: float | None = None) -> list[E]:
        with self._looking:
            entries = self._look(self._history.now() if at is None else at)
            self._history.add(*entries)
            self._last_ended = self._history.now()
            return entries

    def catch_up(self, moment: float) -> None:
        """Makes sure of a sample for a moment that has only just passed."""
        with self._looking:
            self.raise_failure()
            if self._last_ended < moment:
                self.look_now(moment)

    def raise_failure(self) -> None:
        """What ended the sampling, if anything."""
        if self._failure is not None:
            raise self._failure

    def _repeat(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            with self._looking:
                started = self._history.now()
                try:
                    self.look_now()
                except Exception as failure:
                    self._failure = failure
                    return
            took = self._history.now() - started
            # A slow look means a busy guest, which must be left time for its own work.
            stopped.wait(max(self._period - took, min(took, 2 * self._period)))
