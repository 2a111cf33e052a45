"""Containers' logs in the history, as `logs.pl` reads them from a node's files."""

import math
import shlex
import threading
import time
from contextlib import AbstractContextManager
from pathlib import Path

import paramiko

from kubefault.errors import LabError
from kubefault.judge.history import Entry, History, LogFound, LogLine, LogsLost, LogsRead
from kubefault.node.node import Node
from kubefault.record.clocks import Clocks

SCRIPT = Path(__file__).with_suffix(".pl").read_text()

_ASK_THE_TIME = "read -r b </proc/sys/kernel/random/boot_id; read -r u _ </proc/uptime; echo $b $u"
_SILENCE_SECONDS = 30
_FLUSH_SECONDS = 300


class LogTranscript:
    """Turns what the script prints into entries. A line that is read again is recorded once."""

    def __init__(self, node: str, folders: str, history: History, clocks: Clocks) -> None:
        self._node, self._folders, self._history, self._clocks = node, folders, history, clocks
        past = [e for e in history.of(LogLine) if (e.node, e.folders) == (node, folders)]
        self._known = {(line.pod_uid, line.container, line.stamp, line.text) for line in past}
        self._records: list[list[str]] = []
        self._is_live = False
        self._swept_at: float | None = None

    def start_again(self) -> None:
        self._records, self._is_live = [], False

    def take(self, text: str) -> tuple[str, float] | None:
        """Returns the boot and the uptime, if that was the end of a sweep."""
        match text.split("\t", 4):
            case ["swept", boot, uptime]:
                self._record(boot, float(uptime))
                return boot, float(uptime)
            case record:
                self._records.append(record)
                return None

    def _record(self, boot: str, uptime: float) -> None:
        now, entries = self._history.now(), []
        if not self._is_live and self._swept_at is not None:
            why = f"the logs on {self._node} could not be followed, and lines may be lost"
            entries.append(self._loss(self._swept_at, now, why))
        for record in self._records:
            entries += self._entries_of(record, boot, uptime, now)
        if entries:
            self._history.add(*entries)
        self._records, self._is_live, self._swept_at = [], True, now

    def _entries_of(self, record: list[str], boot: str, uptime: float, now: float) -> list[Entry]:
        where = {"node": self._node, "folders": self._folders}
        match record:
            case ["found", uid, container]:
                return [LogFound(at=now, pod_uid=uid, container=container, **where)]
            case ["late", uid, container, stamp]:
                until = float(stamp) - self._history.epoch
                why = "earlier lines may have been removed before the log was first read"
                return [self._loss(0, until, why, uid, container)] * (until > 0)
            case ["full", uid]:
                return [LogFound(at=now, pod_uid=uid, container="", is_too_long=True, **where)]
            case ["line", uid, container, stamp, text] if tuple(record[1:]) not in self._known:
                self._known.add((uid, container, stamp, text))
                if not self._is_live and not self._clocks.earliest:
                    why = "the node's clock was stepped, so its earlier lines have no date"
                    return [self._loss(0, now, why, uid, container)]
                date = float(stamp)
                if self._is_live:
                    date = self._clocks.checked(date, boot, uptime)
                said = {"pod_uid": uid, "container": container, "stamp": stamp, "text": text}
                at = round(date - self._history.epoch, 6)
                return [LogLine(at=at, **where, **said)] * (at >= 0)
        return []

    def _loss(self, at: float, until: float, why: str, uid: str = "", container: str = "") -> Entry:
        where = {"node": self._node, "folders": self._folders, "container": container}
        return LogsLost(at=at, until=until, why=why, pod_uid=uid, **where)


class LogReader:
    """Of the pods on one node whose log folders begin with `folders`."""

    def __init__(self, node: Node, folders: str, history: History, clocks: Clocks) -> None:
        self.node, self._folders, self._history, self._clocks = node, folders, history, clocks
        self._transcript = LogTranscript(node.name, folders, history, clocks)
        self._swept, self._read = ("", 0.0), -math.inf
        self._heard, self._complaint = time.monotonic(), ""
        self._session: paramiko.Channel | None = None
        self._connecting = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    def catch_up(self, moment: float) -> None:
        """Puts on record that the history has the lines up to then, or why it has not."""
        if self._read < moment:
            at, why = self._history.now(), self._flush()
            self._read = self._read if why else at
            error = why and f"the logs on {self.node.name} cannot be read: {why}"
            self._history.add(
                LogsRead(at=at, node=self.node.name, folders=self._folders, error=error)
            )

    def across_a_reboot(self) -> AbstractContextManager[bool]:
        """An attempt on a node that is down would hold up the wait for its return."""
        return self._connecting

    def stop(self) -> None:
        self._stopped.set()
        if self._session is not None:
            self._session.close()

    def _flush(self) -> str:
        started = time.monotonic()
        if not (asked := self.node.sample(_ASK_THE_TIME, _SILENCE_SECONDS)).ok:
            return asked.complaint
        boot, uptime = asked.stdout.replace("-", "").split()
        while self._swept[0] != boot or self._swept[1] <= float(uptime):
            now = time.monotonic()
            if now - max(self._heard, started) > _SILENCE_SECONDS or now - started > _FLUSH_SECONDS:
                return self._complaint or "their reader does not answer"
            time.sleep(0.05)
        return ""

    def _follow(self) -> None:
        while not self._stopped.is_set():
            try:
                with self._connecting:
                    self._clocks.look_at(self.node)
                self._read_on()
            except (LabError, OSError) as error:
                self._complaint = str(error)
            self._stopped.wait(1)

    def _read_on(self) -> None:
        self._transcript.start_again()
        # Not on the command line, where a scenario's `pgrep -f` would find it.
        command = f"PODS={shlex.quote(self._folders)} exec perl <<'EOF'\n{SCRIPT}EOF\n"
        with self.node.channel().start(command) as self._session:
            for raw in self._session.makefile("rb"):
                if self._stopped.is_set():
                    return
                text = raw.decode(errors="replace").removesuffix("\n")
                if "\t" not in text:
                    self._complaint = text.removeprefix("began")[:200] or self._complaint
                elif raw.endswith(b"\n"):
                    self._heard = time.monotonic()
                    self._swept = self._transcript.take(text) or self._swept
