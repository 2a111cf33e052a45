"""A condition about containers' logs, read from a history."""

import math
from bisect import insort
from collections.abc import Sequence

from kubefault.errors import unknown_word
from kubefault.judge.conditions import Logs
from kubefault.judge.following import Latest, Question, name_of
from kubefault.judge.history import (
    Json,
    LogFound,
    LogLine,
    LogsLost,
    LogsRead,
    ObjectSeen,
    OfContainer,
)
from kubefault.judge.journal_signal import LinesFollower
from kubefault.judge.manners import Manner, Manners, State
from kubefault.judge.pod_folders import node_of
from kubefault.judge.selection import uid_on_node
from kubefault.judge.values import is_found

_KINDS = ("container", "initContainer", "ephemeralContainer")


class LogFollower(LinesFollower[LogLine]):
    def __init__(self, condition: Logs, question: Question) -> None:
        super().__init__(question, condition.at_least)
        self._condition, self._pods = condition, Latest("pod", question.history)
        self._news = question.history.follow("logs", condition.folders)
        # Of any pod, because a node can run one before the watch has told of it.
        self._lines: list[LogLine] = []
        self._all_losses: list[LogsLost] = []
        self._is_too_long: dict[str, bool] = {}
        self._read: dict[str, float] = {}
        self._silent: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def _lacking(self, count: int) -> str:
        return f"{count} lines of {self._condition.pod} match {self._condition.logs!r}"

    def _having(self, line: LogLine, count: int) -> str:
        return f"{self._names[line.pod_uid]} ({line.container}) logged: {line.text[:500]}"

    def _manners(self, state: State) -> Manners:
        return (Manner("logs", state, "pod", self._condition.logs),)

    def _catch_up(self) -> None:
        self._take_news()
        pods, opened = self._pods.of(self._condition.pod), self._question.window.opened
        self._names = {uid_on_node(seen.object): name_of(seen.object) for seen in pods}
        living = [seen for seen in pods if not seen.deleted or seen.at >= opened]
        nodes = {node_of(seen.object) for seen in pods} - {""}
        self._matches = [line for line in self._lines if line.pod_uid in self._names]
        self._losses = [
            lost
            for lost in self._all_losses
            if lost.pod_uid in self._names or (not lost.pod_uid and lost.node in nodes)
        ]
        self._read_up_to = min((self._read.get(n, -math.inf) for n in nodes), default=math.inf)
        self._silence = next(filter(None, map(self._silent.get, sorted(nodes))), "")
        self._error = self._stray_container([s.object for s in pods]) or self._unread(living)

    def _take_news(self) -> None:
        wanted = self._condition.container
        for entry in self._news():
            match entry:
                case OfContainer() if wanted and entry.container not in ("", wanted):
                    pass
                case LogLine() if entry.at >= self._question.window.opened:
                    if is_found(self._condition.logs, entry.text):
                        insort(self._lines, entry, key=lambda line: line.at)
                case LogFound():
                    self._is_too_long[entry.pod_uid] = entry.is_too_long
                case LogsLost():
                    self._all_losses.append(entry)
                case LogsRead():
                    self._silent[entry.node] = entry.error
                    if not entry.error:
                        self._read[entry.node] = entry.at

    def _stray_container(self, pods: Sequence[Json]) -> str:
        names = [c["name"] for p in pods for kind in _KINDS for c in p["spec"].get(f"{kind}s", [])]
        if (wanted := self._condition.container) is None or wanted in names:
            return ""
        return f"{self._condition.pod}: {unknown_word('container', wanted, set(names))}"

    def _unread(self, pods: Sequence[ObjectSeen]) -> str:
        """No log is not the same as an empty one."""
        for seen in pods:
            pod, status = seen.object, seen.object.get("status", {})
            has_run = any(
                each.get("containerID") and self._condition.container in (None, each["name"])
                for kind in _KINDS
                for each in status.get(f"{kind}Statuses", [])
            )
            is_too_long = self._is_too_long.get(uid_on_node(pod))
            if is_too_long:
                return f"{name_of(pod)} logged more than the 100,000 lines or 32 MB that are read"
            if has_run and seen.at <= self._read_up_to and is_too_long is None:
                return f"{name_of(pod)} has run, but no log of it was found on {node_of(pod)}"
        return ""
