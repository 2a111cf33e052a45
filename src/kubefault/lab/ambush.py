"""A trap on a node, and the thread that strikes when it is sprung while the steps go on."""

import threading
from collections.abc import Callable
from contextlib import suppress

from kubefault.errors import KubefaultError, LabError, StepFailed
from kubefault.faults.traps import TRAP_PROGRAM, TRAP_SCRIPT, When
from kubefault.judge.history import History, TrapSet, TrapSprung
from kubefault.node.channel import Completed
from kubefault.node.node import Node
from kubefault.progress import log

# Given the held process's ID, it says until when that process was held.
Strike = Callable[[int], float]

_LONGEST_WAIT = 24 * 3600
_NOT_REACHED = 1


class Ambush:
    def __init__(self, when: When, node: Node, history: History, index: int, name: str) -> None:
        self.when, self.name, self.index, self.node = when, name, index, node
        self.set_at = history.now()
        self.sprung: TrapSprung | None = None
        self._history = history
        self._environment = when.environment(node.layout) | {
            "STATE": f"/run/kubefault-traps/{index}",
            "TRAP": TRAP_PROGRAM,
        }
        self._striking, self._called_off = threading.Lock(), threading.Event()
        self._thread = threading.Thread()
        self._why_not = "it was never armed"
        self._failure: KubefaultError | None = None

    def arm(
        self, strike: Strike, afterwards: Callable[[], None], *, lets_go: bool, seconds: float
    ) -> None:
        self._thread = threading.Thread(
            target=self._lie_in_wait, args=[strike, afterwards, lets_go], daemon=True
        )
        self._history.add(TrapSet(at=self.set_at, index=self.index, name=self.name))
        self._thread.start()
        while not (self._run("wait_until 1 is_armed").ok or self.sprung):
            if not self._thread.is_alive():
                self.settle()
                raise StepFailed(self._why_not)
            if self._history.now() > self.set_at + seconds:
                raise StepFailed(f"the trap was not armed after {seconds:g} s")

    def settle(self) -> None:
        """Waits for a strike that is under way, and raises what went wrong with it."""
        with self._striking:
            failure, self._failure = self._failure, None
        if failure is not None:
            raise failure

    def pause(self, seconds: float) -> bool:
        """For `afterwards`. Whether the time passed without the trap's being called off."""
        return not self._called_off.wait(seconds)

    def disarm(self) -> str:
        """Why it has not been sprung, if it has not."""
        self._called_off.set()
        if self.sprung is None:
            with self._striking:
                self._run("disarm")
        if self._thread.is_alive():
            self._thread.join()
        self.settle()
        return "" if self.sprung else self._why_not

    def _lie_in_wait(self, strike: Strike, afterwards: Callable[[], None], lets_go: bool) -> None:
        try:
            waited = self._run("await", _LONGEST_WAIT)
        except LabError:
            self._why_not = f"the trap was lost, as it is in a reboot, before {self.when}"
            return
        if not waited.ok:
            is_unreached = waited.exit == _NOT_REACHED and waited.stdout
            self._why_not = (waited.stdout if is_unreached else waited.stderr).strip()
            return
        try:
            with self._striking:
                self._spring(int(waited.stdout), strike, lets_go)
            afterwards()
        except KubefaultError as error:
            self._why_not, self._failure = str(error), error

    def _spring(self, pid: int, strike: Strike, lets_go: bool) -> None:
        hit = self._history.now()
        note = f"{self.when}" + f", and pid {pid} is held" * bool(pid)
        log.info("%5.0f s  %s: %s", hit, self.name, note)
        try:
            held = strike(pid) - hit
        finally:
            if lets_go:
                with suppress(LabError):  # which the strike has met too, or the next step will
                    self._run("let_go")
        now = self._history.now()
        self.sprung = TrapSprung(
            at=now, index=self.index, name=self.name, hit=hit, held=held, detail=note
        )
        self._history.add(self.sprung)

    def _run(self, phase: str, seconds: float = 60) -> Completed:
        return self.node.run(f"{TRAP_SCRIPT}\n{phase}\n", seconds=seconds, env=self._environment)
