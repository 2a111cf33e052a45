"""Why the containers behind an object are not running, which a field such as Ready does not say."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from kubefault.judge.claims import selects
from kubefault.judge.following import Named
from kubefault.judge.history import History, Json, ObjectSeen
from kubefault.judge.selection import Selection

# A container that waits for one of these is between two runs, and the last says what is wrong.
BETWEEN_RUNS = frozenset({"CrashLoopBackOff", "RunContainerError"})

_WORKLOADS = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job")


class ContainerReasons:
    """Of the selected pods, or those of the selected workloads. Others have none."""

    def __init__(self, selection: Selection, history: History) -> None:
        self._selection, self._named = selection, Named(selection, history)
        self._news = history.follow("api", "pod")
        self._versions: dict[str, list[ObjectSeen]] = defaultdict(list)

    def at(self, moment: float) -> tuple[str, ...]:
        containers = [each for pod in self._selected(moment) for each in _containers_of(pod)]
        # What a ready container once died of matters only if nothing is wrong now.
        suspects = [each for each in containers if not each.get("ready")] or containers
        return tuple(sorted({reason for each in suspects for reason in _reasons_of(each)}))

    def _selected(self, moment: float) -> list[Json]:
        if self._selection.kind == "pod":
            return list(filter(self._selection.covers, self._pods(moment)))
        workloads = list(filter(_is_workload, self._named.objects()))
        return [pod for pod in self._pods(moment) if any(selects(w, pod) for w in workloads)]

    def _pods(self, moment: float) -> Iterator[Json]:
        for entry in self._news():
            if isinstance(entry, ObjectSeen):
                self._versions[entry.object["metadata"]["uid"]].append(entry)
        for versions in self._versions.values():
            known = bisect_right(versions, moment, key=attrgetter("at"))
            if known and not versions[known - 1].deleted:
                yield versions[known - 1].object


def _is_workload(item: Json) -> bool:
    """A custom resource may have such a kind too."""
    return item["kind"] in _WORKLOADS and "selector" in item.get("spec", {})


def _containers_of(pod: Json) -> list[Json]:
    """Not the init containers that have done their work."""
    status = pod.get("status", {})
    unfinished = [
        container
        for container in status.get("initContainerStatuses", [])
        if container.get("state", {}).get("terminated", {}).get("exitCode") != 0
    ]
    return [*unfinished, *status.get("containerStatuses", [])]


def _reasons_of(container: Json) -> list[str]:
    now = _reasons_in(container.get("state", {}))
    is_a_sequel = BETWEEN_RUNS.issuperset(now)  # or it runs
    return now + _reasons_in(container.get("lastState", {})) if is_a_sequel else now


def _reasons_in(state: Json) -> list[str]:
    return [detail["reason"] for detail in state.values() if detail.get("reason")]
