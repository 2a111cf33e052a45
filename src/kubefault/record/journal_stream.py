"""A node's journal as it is written, so that a power cut cannot take back what was logged."""

import json
import secrets
import shlex
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import paramiko

from kubefault.errors import LabError
from kubefault.node.boot import Boot
from kubefault.node.node import Node
from kubefault.record.clocks import Clocks

_SCRIPT = Path(__file__).with_name("journal.sh").read_text()
_UNIT_FIELDS = ("_SYSTEMD_UNIT", "_SYSTEMD_SLICE", "UNIT", "OBJECT_SYSTEMD_UNIT", "COREDUMP_UNIT")
# AppArmor's denials reach the journal through the audit socket, where that is on.
_KERNEL_TRANSPORTS = ("kernel", "audit")
# journald's last words, by which an orderly shutdown is known.
_JOURNAL_STOPPED = "d93fb3c9c24d451a97cea615ce59c00b"
# systemd's "Starting" and "Started". A quick start has only the second, a failed one the first.
_STARTS = ("7d4958e842da4a758f6c1cdc7b36dcc5", "39f53479d3a045ac8e11786248231fbf")
_SILENCE_SECONDS = 30
_FLUSH_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Line:
    at: float
    units: frozenset[str]
    text: str
    size: int
    # The unit whose start this announces, and the ID of that run.
    start: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Loss:
    began: float
    ended: float
    why: str


class JournalStream:
    """Times are in seconds from `epoch`."""

    def __init__(
        self,
        node: Node,
        clocks: Clocks,
        epoch: float,
        keep: Callable[[Line], None],
        lose: Callable[[Loss], None],
    ) -> None:
        self._node, self._clocks, self._epoch = node, clocks, epoch
        self._keep, self._lose = keep, lose
        self._boot = clocks.look_at(node)
        self._last: dict[str, Any] = json.loads(node.must(_command("--lines=1")))
        self._heard = time.monotonic()
        self._complaint = ""
        self._marks: dict[str, threading.Event] = {}
        self._session: paramiko.Channel | None = None
        self._connecting = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    def flush(self, has_enough: Callable[[], bool]) -> str:
        """Logs a mark, and waits for it to come back. Returns why it did not."""
        mark = f"kubefault has read up to here ({secrets.token_hex(4)})"
        arrived = self._marks[mark] = threading.Event()
        started = time.monotonic()
        command = shlex.join(["logger", "--tag=kubefault", "--priority=debug", mark])
        logged = self._node.run(command, seconds=_SILENCE_SECONDS)
        while not (arrived.wait(0.1) or has_enough()):
            now = time.monotonic()
            is_silent = now - max(self._heard, started) > _SILENCE_SECONDS
            if not logged.ok or is_silent or now - started > _FLUSH_SECONDS:
                why = self._complaint if logged.ok else logged.complaint
                return f"the journal of {self._node.name} does not answer{why and f': {why}'}"
        return ""

    def not_reconnecting(self) -> AbstractContextManager[bool]:
        """An attempt on a node that is down would hold up the wait for its return."""
        return self._connecting

    def stop(self) -> None:
        self._stopped.set()
        if self._session is not None:
            self._session.close()

    def _follow(self) -> None:
        while not self._stopped.is_set():
            try:
                self._read("--follow")
                with self._connecting:
                    if self._stopped.wait(1):
                        return
                    boot = self._clocks.look_at(self._node)
                if boot.id != self._boot.id:
                    self._go_on_to(boot)
            except (LabError, OSError) as error:
                self._complaint = str(error)
                self._stopped.wait(1)

    def _go_on_to(self, boot: Boot) -> None:
        """Boot by boot, because a cursor into what a power cut has lost leads nowhere."""
        self._read()
        if self._last.get("MESSAGE_ID") != _JOURNAL_STOPPED:
            began = self._clocks.date_of(self._last) if self._last else self._boot.began
            why = f"{self._node.name} went down abruptly, and its last lines may be lost"
            self._lose(Loss(max(began - self._epoch, 0), boot.began - self._epoch, why))
        self._boot, self._last = boot, {}

    def _read(self, *options: str) -> None:
        position = [f"--cursor={self._last['__CURSOR']}"] if self._last else []
        command = _command(f"--boot={self._boot.id}", "--no-tail", *position, *options)
        with self._node.channel().start(command) as self._session:
            for raw in self._session.makefile("rb"):
                if self._stopped.is_set():
                    return
                if raw.startswith(b"{") and raw.endswith(b"\n"):
                    self._take(json.loads(raw), len(raw))
                else:
                    self._complaint = raw.decode(errors="replace").strip()[:200]

    def _take(self, record: dict[str, Any], size: int) -> None:
        if self._last and (
            record["__CURSOR"] == self._last["__CURSOR"] or _uptime(record) < _uptime(self._last)
        ):
            return
        self._last, self._heard, self._complaint = record, time.monotonic(), ""
        text = _text_of(record.get("MESSAGE") or "")
        if arrived := self._marks.pop(text, None):
            arrived.set()
        elif (at := round(self._clocks.date_of(record) - self._epoch, 6)) >= 0:
            names = [record.get(field) for field in _UNIT_FIELDS]
            names += ["kernel"] * (record.get("_TRANSPORT") in _KERNEL_TRANSPORTS)
            units = frozenset(name for name in names if isinstance(name, str))
            self._keep(Line(at, units, text, size, _start_in(record)))


def _command(*options: str) -> str:
    return f"{_SCRIPT}journal {shlex.join(options)}\n"


def _start_in(record: dict[str, Any]) -> tuple[str, str]:
    if record.get("MESSAGE_ID") not in _STARTS:
        return "", ""
    return record.get("UNIT", ""), record.get("INVOCATION_ID", "")


def _uptime(record: dict[str, Any]) -> int:
    return int(record["__MONOTONIC_TIMESTAMP"])


def _text_of(message: str | list[Any]) -> str:
    """journalctl gives a list of numbers for bytes, and a list of messages for a repeated field."""
    if isinstance(message, str):
        return message
    if isinstance(message[0], int):
        return bytes(message).decode(errors="replace")
    return "\n".join(map(_text_of, message))
