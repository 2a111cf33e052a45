"""Runs the recorders that conditions need, so that the history holds enough to judge them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import Any

from kubefault.judge import conditions
from kubefault.judge.conditions import (
    BaseCondition,
    Event,
    Gone,
    Logs,
    ObjectIs,
    Ready,
    Restarts,
    selection_of,
)
from kubefault.judge.following import Latest
from kubefault.judge.history import History, Json, ObjectSeen
from kubefault.judge.paths import PodPath
from kubefault.judge.pod_folders import VOLUME_KINDS, node_of
from kubefault.judge.probes import Probe
from kubefault.node.node import Node, node_called
from kubefault.record.api import Api
from kubefault.record.clocks import Clocks
from kubefault.record.journal import Journal
from kubefault.record.logs import LogReader
from kubefault.record.questioner import Questioner
from kubefault.record.sampler import Sampler
from kubefault.record.samplers import Samplers, Unexplained
from kubefault.record.watch import Watch

ALWAYS_WATCHED = ("pod", "event", "node")

# A window does not wait longer than this to open; a watch that is so far behind shows at its end.
_OPENING_SECONDS = 2


class Observer:
    def __init__(
        self, nodes: Mapping[str, Node], api: Api, history: History, unexplained: Unexplained
    ) -> None:
        self._nodes, self._api, self._history = nodes, api, history
        self._watches = {word: Watch(api, word, history) for word in ALWAYS_WATCHED}
        self._journals: dict[str, Journal] = {}
        self._logs: dict[str, list[LogReader]] = {}
        self._pods = Latest("pod", history)
        self._questioner = Questioner(api, history)
        self._samplers = Samplers(nodes, history, unexplained)
        self.processes, self.census = self._samplers.processes, self._samplers.census
        self.traffic = self._samplers.traffic
        self.clocks = Clocks(history.epoch)
        # In a history of their own, which is never written: an export must know what to leave out.
        self._secrets = History()
        self._secret_watch = Watch(api, "secret", self._secrets)
        for watch in self._watches.values():
            watch.wait_for_first_try()

    @property
    def secrets(self) -> list[Json]:
        return [seen.object for seen in self._secrets.of(ObjectSeen)]

    def expect_anything(self) -> None:
        self.processes.acquire()
        self.watch_volumes()
        for name in self._nodes:
            self._journal(name)

    def watch(self, condition: BaseCondition) -> None:
        for leaf in condition.leaves():
            if named := selection_of(leaf):
                self._watch_kind(named.kind)
            match leaf:
                case conditions.Journal() | Restarts() if leaf.node in self._nodes:
                    self._journal(leaf.node).follow(leaf.unit)
                case Logs():
                    self._follow_logs(leaf.folders)
                case Probe(place=PodPath(volume=str())) | conditions.Leftovers():
                    self.watch_volumes()

    def watch_volumes(self) -> None:
        """A claim says where a pod's volume is, and may be deleted with the pod."""
        for kind in VOLUME_KINDS:
            self._watch_kind(kind)

    def start_sampling(self, condition: BaseCondition) -> None:
        self.watch(condition)
        for sampler in self._samplers.behind(condition):
            sampler.acquire()

    def stop_sampling(self, condition: BaseCondition) -> None:
        for sampler in self._samplers.behind(condition):
            sampler.release()

    def raise_failures(self, condition: BaseCondition) -> None:
        for sampler in self._samplers.behind(condition):
            sampler.raise_failure()

    def flush_watches(self, condition: BaseCondition) -> None:
        """So that what has just been done is not dated into a window that opens now."""
        self.watch(condition)
        _at_once([partial(watch.flush, _OPENING_SECONDS) for watch in self._watching(condition)])

    def catch_up(self, condition: BaseCondition, moment: float) -> None:
        """Afterwards each source has put on record how far it covers the time up to `moment`."""
        sources: set[Sampler[Any] | Watch | LogReader] = {*self._samplers.behind(condition)}
        sources |= self._watching(condition)
        journals = set()
        for leaf in condition.leaves():
            if isinstance(leaf, conditions.Journal | Restarts):
                journals.add((self._journal(leaf.node), leaf.unit))
            elif isinstance(leaf, Logs):
                nodes = {node_of(seen.object) for seen in self._pods.of(leaf.pod)}
                sources |= {r for r in self._logs[leaf.folders] if r.node.name in nodes}
        _at_once(
            [partial(source.catch_up, moment) for source in sources]
            + [partial(journal.catch_up, unit, moment) for journal, unit in journals]
        )

    def vet_field(self, leaf: ObjectIs) -> None:
        assert leaf.field is not None
        self._questioner.vet(leaf.object.kind, leaf.field)

    def ask_the_nodes(self, leaf: ObjectIs) -> None:
        word = leaf.object.kind
        items = list(filter(leaf.object.covers, self._watches[word].objects))
        if any(item["kind"] == "Node" for item in items):
            self._questioner.ask_leases(word, items)
        else:
            pods = self._watches["pod"].objects
            self._questioner.ask_processes(word, items, pods, self.processes)

    @contextmanager
    def across_a_reboot(self, node: Node) -> Iterator[None]:
        why, began = f"{node.name} was rebooting", self._history.now()
        with ExitStack() as pauses:
            for sampler in self._samplers.on(node.name):
                pauses.enter_context(sampler.paused(why))
            if node.name in self._journals:
                pauses.enter_context(self._journals[node.name].across_a_reboot())
            for reader in chain(*self._logs.values()):
                if reader.node.name == node.name:
                    pauses.enter_context(reader.across_a_reboot())
            yield
        # After a power cut, a watch would wait for ever on a connection that nobody has closed.
        for watch in [*self._watches.values()]:
            watch.hang_up(why, sound_until=began)
        self._secret_watch.hang_up(why)

    def stop(self) -> None:
        for watch in (*self._watches.values(), self._secret_watch):
            watch.stop()
        for journal in self._journals.values():
            journal.stop()
        for reader in chain(*self._logs.values()):
            reader.stop()
        self._samplers.stop()

    def _watch_kind(self, word: str) -> None:
        if word not in self._watches:
            self._watches[word] = Watch(self._api, word, self._history)
            self._watches[word].wait_for_first_try()

    def _follow_logs(self, folders: str) -> None:
        """From now on, because the kubelet removes a log with its container."""
        if folders not in self._logs:
            readers = self._logs[folders] = [
                LogReader(node, folders, self._history, self.clocks)
                for node in self._nodes.values()
            ]
            _at_once([partial(reader.catch_up, 0) for reader in readers])

    def _watching(self, condition: BaseCondition) -> set[Watch]:
        """Not those that only tell a sampled condition which pods it means."""
        words = set()
        for leaf in condition.leaves():
            named = selection_of(leaf)
            if isinstance(leaf, Event):
                words.add("event")
            if named and (isinstance(leaf, ObjectIs | Gone | Ready) or named.count is not None):
                words.add(named.kind)
        return {self._watches[word] for word in words}

    def _journal(self, name: str) -> Journal:
        if name not in self._journals:
            node = node_called(name, self._nodes)
            self._journals[name] = Journal(node, self._history, self.clocks)
        return self._journals[name]


def recorders_for(leaf: BaseCondition) -> set[str]:
    """A name for each that `Observer.watch` starts, beyond those that always run."""
    names = {named.kind} if (named := selection_of(leaf)) else set()
    match leaf:
        case conditions.Journal() | Restarts():
            names.add(f"journal {leaf.node} {leaf.unit}")
        case Logs():
            names.add(f"logs {leaf.folders}")
        case Probe(place=PodPath(volume=str())):
            names.update(VOLUME_KINDS)
    return names.difference(ALWAYS_WATCHED)


def _at_once(jobs: Sequence[Callable[[], object]]) -> None:
    with ThreadPoolExecutor(len(jobs) or 1) as pool:
        for job in list(map(pool.submit, jobs)):
            job.result()
