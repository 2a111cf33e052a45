"""Progress of long work. It goes to one logger, and the front end decides where that is shown."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("kubefault")

HEARTBEAT_SECONDS = 30
MOMENT_SECONDS = 1


@contextmanager
def stage(doing: str) -> Iterator[None]:
    """Announce a long step, show that it is still alive, and say how long it took."""
    started = time.monotonic()
    log.info("%s ...", doing)
    with still_going(doing):
        yield
    log.info("%s: done in %.0f s", doing, time.monotonic() - started)


@contextmanager
def chore(doing: str) -> Iterator[None]:
    """Work that is worth a line only if it takes more than a moment."""
    with if_overdue(f"{doing} ..."), still_going(doing):
        yield


@contextmanager
def if_overdue(text: str, due_in: float = 0) -> Iterator[None]:
    timer = threading.Timer(max(due_in, 0) + MOMENT_SECONDS, log.info, ["%9s%s", "", text])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def still_going(doing: str) -> Iterator[None]:
    started = time.monotonic()
    finished = threading.Event()

    def heartbeat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            log.info("%9s%s (%.0f s so far)", "", doing, time.monotonic() - started)

    threading.Thread(target=heartbeat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
