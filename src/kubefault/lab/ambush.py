"""A trap on a node, and the thread that strikes when it is sprung while the steps go on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kubefault.errors import LabError, StepFailed
from kubefault.faults.traps import TRAP_PROGRAM, TRAP_SCRIPT
from kubefault.judge.history import History, TrapSet, TrapSprung
from kubefault.node.channel import Completed
from kubefault.node.node import Node
from kubefault.progress import log
from kubefault.scenario.implicit_steps import IdleStep
from kubefault.scenario.steps import FaultStep

# It is given the held process's ID. If it ends that process, it says when.
Strike = Callable[[int], float | None]

_LONGEST_WAIT = 24 * 3600
_DISARMING_SECONDS = 120
_NOT_REACHED = 1


class Ambush:
    def __init__(self, step: FaultStep | IdleStep, node: Node, history: History, index: int):
        assert step.trap is not None
        self.when, self.name, self.index, self.node = step.trap, step.called, index, node
        self._shown_as = self.name if isinstance(step, FaultStep) else "with no fault"
        self.set_at = history.now()
        self.sprung: TrapSprung | None = None
        self._history = history
        self._environment = self.when.environment(node.layout) | {
            "STATE": f"/run/kubefault-traps/{index}",
            "TRAP": TRAP_PROGRAM,
        }
        self._striking, self._called_off = threading.Lock(), threading.Event()
        self._thread, self._wait_is_over = threading.Thread(), threading.Event()
        self._why_not = "it was never armed"
        self._failure: Exception | None = None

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
        if not self._wait_is_over.wait(_DISARMING_SECONDS):
            raise LabError(f"{self.name} was still waiting {_DISARMING_SECONDS} s after its end")
        self._thread.join()  # each command of a strike has a deadline
        self.settle()
        return "" if self.sprung else self._why_not

    def _lie_in_wait(self, strike: Strike, afterwards: Callable[[], None], lets_go: bool) -> None:
        try:
            waited = self._run("await", _LONGEST_WAIT)
        except LabError:
            self._why_not = f"the trap was lost, as it is in a reboot, before {self.when}"
            return
        finally:
            self._wait_is_over.set()
        if not waited.ok:
            is_unreached = waited.exit == _NOT_REACHED and waited.stdout
            said = (waited.stdout if is_unreached else waited.stderr).strip()
            self._why_not = said or f"the trap was ended before {self.when}, {waited.complaint}"
            return
        with self._striking, self._keeping_failure():
            self._spring(int(waited.stdout), strike, lets_go)
        if self.sprung:
            with self._keeping_failure():
                afterwards()

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        """Of any kind, for the steps to raise: in this thread nobody would hear of it."""
        try:
            yield
        except Exception as error:
            self._why_not, self._failure = str(error), error

    def _spring(self, pid: int, strike: Strike, lets_go: bool) -> None:
        hit = self._history.now()
        note = f"{self.when}" + f", and pid {pid} is held" * bool(pid)
        log.info("%5.0f s  %s: %s", hit, self._shown_as, note)
        try:
            held = (strike(pid) or self._history.now()) - hit
        except Exception:
            self._let_go()
            raise
        if lets_go:
            self._let_go()
        now = self._history.now()
        self.sprung = TrapSprung(
            at=now, index=self.index, name=self.name, hit=hit, held=held, detail=note
        )
        self._history.add(self.sprung)

    def _let_go(self) -> None:
        with suppress(LabError):  # which the strike has met too, or the next step will
            self._run("let_go")

    def _run(self, phase: str, seconds: float = 60) -> Completed:
        return self.node.run(f"{TRAP_SCRIPT}\n{phase}\n", seconds=seconds, env=self._environment)
