"""When the pod in whose network a client runs began to go."""

import math

from kubefault.judge.history import History, Json, ObjectSeen, StepBegan
from kubefault.judge.selection import Selection, has_ended


class Departure:
    def __init__(self, client: str, history: History) -> None:
        self._news = history.follow("api", "pod")
        self._pods: Selection | None = None
        self._started = math.inf
        self._leaving: dict[str, float] = {}
        for began in history.of(StepBegan):
            match began.step:
                case {"traffic": {"name": name, "from": pods}} if name == client and pods:
                    self._pods, self._started = Selection.model_validate(pods), began.at

    def moment(self) -> float:
        """Infinite while it stays, and for a client in its node's network."""
        for seen in self._news() if self._pods else ():
            if isinstance(seen, ObjectSeen) and self._pods and self._pods.covers(seen.object):
                self._take(seen)
        return min(self._leaving.values(), default=math.inf)

    def _take(self, seen: ObjectSeen) -> None:
        uid = seen.object["metadata"]["uid"]
        if seen.at <= self._started:
            self._leaving[uid] = math.inf
            if seen.deleted:
                del self._leaving[uid]
        if uid in self._leaving and (seen.deleted or _is_leaving(seen.object)):
            self._leaving[uid] = min(self._leaving[uid], seen.at)


def _is_leaving(pod: Json) -> bool:
    return "deletionTimestamp" in pod["metadata"] or has_ended(pod)
