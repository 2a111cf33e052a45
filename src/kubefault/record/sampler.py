"""Looking at something about once a second, in the background, while anyone wants it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Sampler:
    def __init__(self, look: Callable[[], None], period: float = 1) -> None:
        self._look, self._period = look, period
        self._looking = threading.Lock()
        self._stopped = threading.Event()
        self._users = 0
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
    def paused(self) -> Iterator[None]:
        with self._looking:
            yield

    def look_now(self) -> None:
        with self._looking:
            self._look()

    def catch_up(self) -> None:
        """Wait for the sample that is under way, and raise what ended the sampling, if anything."""
        with self._looking:
            if self._failure is not None:
                raise self._failure

    def _repeat(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            started = time.monotonic()
            with self._looking:
                try:
                    self._look()
                except Exception as failure:
                    self._failure = failure
                    return
            took = time.monotonic() - started
            # A slow look means a busy guest, which must be left time for its own work.
            stopped.wait(max(self._period - took, min(took, 2 * self._period)))
