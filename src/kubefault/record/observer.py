"""Runs the recorders that conditions need, so that the history holds enough to judge them."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

from kubefault.errors import StepFailed, unknown_word
from kubefault.judge import jsonpath
from kubefault.judge.api_signals import versions_of
from kubefault.judge.conditions import (
    BaseCondition,
    Copies,
    Journal,
    Leftovers,
    ObjectIs,
    SameContainers,
    Shell,
    selection_of,
)
from kubefault.judge.history import CensusTaken, FieldRefused, History, ProcessesSeen, ShellSeen
from kubefault.judge.openapi import why_not_a_field
from kubefault.node.channel import Result
from kubefault.node.node import Node
from kubefault.record import census, processes
from kubefault.record.api import Api, ApiError
from kubefault.record.clocks import Clocks
from kubefault.record.journal import JournalReader
from kubefault.record.sampler import Sampler
from kubefault.record.watch import Watch

ALWAYS_WATCHED = ("pod", "event", "node")

_SAMPLE_SECONDS = 30
_CENSUS_PERIOD = 4
_KEPT_OUTPUT = 64 * 1024


class Observer:
    def __init__(
        self,
        nodes: Mapping[str, Node],
        api: Api,
        history: History,
        unexplained: Callable[[census.Installed], census.Installed],
    ) -> None:
        self._nodes, self._api, self._history = nodes, api, history
        self._unexplained = unexplained
        self._watches = {word: Watch(api, word, history) for word in ALWAYS_WATCHED}
        self._journals: dict[tuple[str, str], JournalReader] = {}
        self._shells: dict[tuple[str, str], Sampler] = {}
        self._vetted: set[tuple[str, str]] = set()
        self.clocks = Clocks(history.epoch)
        self.processes = Sampler(self._look_at_processes)
        self.census = Sampler(self._take_census, _CENSUS_PERIOD)
        for watch in self._watches.values():
            watch.wait_for_first_try()

    def watch(self, condition: BaseCondition) -> None:
        for named in filter(None, map(selection_of, condition.leaves())):
            if named.kind not in self._watches:
                self._watches[named.kind] = Watch(self._api, named.kind, self._history)
                self._watches[named.kind].wait_for_first_try()

    def start_sampling(self, condition: BaseCondition) -> None:
        self.watch(condition)
        for sampler in self._samplers(condition):
            sampler.acquire()

    def stop_sampling(self, condition: BaseCondition) -> None:
        for sampler in self._samplers(condition):
            sampler.release()

    def catch_up(self, condition: BaseCondition) -> None:
        """Afterwards the history is complete, for this condition, up to the moment of the call."""
        for sampler in self._samplers(condition):
            sampler.catch_up()
        for source in {(j.node, j.unit) for j in condition.leaves() if isinstance(j, Journal)}:
            if source not in self._journals:
                self._journals[source] = JournalReader(
                    self._node(source[0]), source[1], self._history, self.clocks
                )
            self._journals[source].read()

    def vet_fields(self, condition: BaseCondition) -> None:
        """Ask the API's schema about fields that no object has had: they may be misspelt."""
        for leaf in condition.leaves():
            if isinstance(leaf, ObjectIs) and leaf.field:
                versions = versions_of(leaf.object, self._history)
                if versions and not any(jsonpath.find(leaf.field, item) for item in versions):
                    self._vet(leaf.object.kind, leaf.field)

    @contextmanager
    def across_a_reboot(self, node: Node) -> Iterator[None]:
        shells = [sampler for (on, _), sampler in self._shells.items() if on == node.name]
        with ExitStack() as pauses:
            for sampler in (self.processes, self.census, *shells):
                pauses.enter_context(sampler.paused())
            yield
        # After a power cut, a watch would wait for ever on a connection that nobody has closed.
        self._api.end_watches()

    def stop(self) -> None:
        for watch in self._watches.values():
            watch.stop()
        for sampler in (self.processes, self.census, *self._shells.values()):
            sampler.stop()

    def _vet(self, word: str, field: str) -> None:
        if (word, field) in self._vetted:
            return
        self._vetted.add((word, field))
        try:
            resource = self._api.resource(word)
            why = why_not_a_field(
                self._api.get(f"/openapi/v3{resource.root}"), resource.kind, field
            )
        except ApiError as error:
            why = f"it was never seen, and the API's schema could not be read: {error}"
        if why:
            now = self._history.now()
            self._history.add(FieldRefused(at=now, resource=word, field=field, why=why))

    def _samplers(self, condition: BaseCondition) -> Iterator[Sampler]:
        for leaf in condition.leaves():
            match leaf:
                case Copies() | SameContainers():
                    yield self.processes
                case Leftovers():
                    yield self.census
                case Shell(node=node, shell=script):
                    look = partial(self._look_with_shell, self._node(node), script)
                    yield self._shells.setdefault((node, script), Sampler(look))

    def _node(self, name: str) -> Node:
        if name not in self._nodes:
            raise StepFailed(unknown_word("node", name, self._nodes))
        return self._nodes[name]

    def _look_with_shell(self, node: Node, script: str) -> None:
        at = self._history.now()
        result = _sample(node, script, _SAMPLE_SECONDS)
        said = result.stdout if result.ok else result.stdout + result.stderr
        output = said.strip()[-_KEPT_OUTPUT:]
        self._history.add(
            ShellSeen(at=at, node=node.name, script=script, exit=result.exit, output=output)
        )

    def _look_at_processes(self) -> None:
        at, samples = self._history.now(), []
        for node, result in self._on_every_node(processes.SCRIPT, _SAMPLE_SECONDS).items():
            found = processes.parse_processes(result.stdout) if result.ok else []
            error = "" if result.ok else f"cannot list processes on {node}: {result.complaint}"
            samples.append(ProcessesSeen(at=at, node=node, processes=found, error=error))
        self._history.add(*samples)

    def _take_census(self) -> None:
        at, found = self._history.now(), []
        for node, result in self._on_every_node(census.SCRIPT, 2 * _SAMPLE_SECONDS).items():
            if not result.ok:
                error = f"no census of {node}: {result.complaint}"
                self._history.add(CensusTaken(at=at, error=error))
                return
            found += census.find_leftovers(node, result.stdout, self._history)
            found += sorted(self._unexplained(census.parse_installed(node, result.stdout)), key=str)
        self._history.add(CensusTaken(at=at, seconds=self._history.now() - at, found=found))

    def _on_every_node(self, script: str, seconds: float) -> dict[str, Result]:
        """At one time, so that a pod that has moved is not seen on two of them."""
        with ThreadPoolExecutor(len(self._nodes)) as pool:
            results = pool.map(lambda node: _sample(node, script, seconds), self._nodes.values())
            return dict(zip(self._nodes, results, strict=True))


def _sample(node: Node, script: str, seconds: float) -> Result:
    return node.channel().sample(script, seconds, node.layout.environment)
