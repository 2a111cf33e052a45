"""Runs the recorders that conditions need, so that the history holds enough to judge them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from kubefault.judge import conditions
from kubefault.judge.conditions import BaseCondition, Event, Gone, ObjectIs, selection_of
from kubefault.judge.history import History, Json, ObjectSeen
from kubefault.node.node import Node, node_called
from kubefault.record.api import Api
from kubefault.record.clocks import Clocks
from kubefault.record.journal import Journal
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
        self._questioner = Questioner(api, history)
        self._samplers = Samplers(nodes, history, unexplained)
        self.processes, self.census = self._samplers.processes, self._samplers.census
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
        for name in self._nodes:
            self._journal(name)

    def watch(self, condition: BaseCondition) -> None:
        for leaf in condition.leaves():
            if isinstance(leaf, conditions.Journal) and leaf.node in self._nodes:
                self._journal(leaf.node).follow(leaf.unit)
            elif (named := selection_of(leaf)) and named.kind not in self._watches:
                self._watches[named.kind] = Watch(self._api, named.kind, self._history)
                self._watches[named.kind].wait_for_first_try()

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
        sources: set[Sampler[Any] | Watch] = {*self._samplers.behind(condition)}
        sources |= self._watching(condition)
        logs = [leaf for leaf in condition.leaves() if isinstance(leaf, conditions.Journal)]
        journals = {(self._journal(leaf.node), leaf.unit) for leaf in logs}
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
            yield
        # After a power cut, a watch would wait for ever on a connection that nobody has closed.
        for watch in self._watches.values():
            watch.hang_up(why, sound_until=began)
        self._secret_watch.hang_up(why)

    def stop(self) -> None:
        for watch in (*self._watches.values(), self._secret_watch):
            watch.stop()
        for journal in self._journals.values():
            journal.stop()
        for name in self._nodes:
            for sampler in self._samplers.on(name):
                sampler.stop()

    def _watching(self, condition: BaseCondition) -> set[Watch]:
        """Not those that only tell a sampled condition which pods it means."""
        words = set()
        for leaf in condition.leaves():
            named = selection_of(leaf)
            if isinstance(leaf, Event):
                words.add("event")
            if named and (isinstance(leaf, ObjectIs | Gone) or named.count is not None):
                words.add(named.kind)
        return {self._watches[word] for word in words}

    def _journal(self, name: str) -> Journal:
        if name not in self._journals:
            node = node_called(name, self._nodes)
            self._journals[name] = Journal(node, self._history, self.clocks)
        return self._journals[name]


def _at_once(jobs: Sequence[Callable[[], object]]) -> None:
    with ThreadPoolExecutor(len(jobs) or 1) as pool:
        for job in list(map(pool.submit, jobs)):
            job.result()
