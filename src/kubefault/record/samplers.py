"""What is sampled on the nodes: their processes, the census, and the scripts of conditions."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kubefault.judge.conditions import (
    BaseCondition,
    Copies,
    Leftovers,
    Requests,
    SameContainers,
    ShellCondition,
)
from kubefault.judge.history import CensusTaken, History, Probed, ProcessesSeen, ShellSeen
from kubefault.judge.probes import Probe
from kubefault.node.channel import Completed
from kubefault.node.node import Node, node_called
from kubefault.record import census, processes
from kubefault.record.probing import Prober
from kubefault.record.question import as_question
from kubefault.record.sampler import Sampler
from kubefault.record.traffic import Traffic

_SAMPLE_SECONDS = 30
_CENSUS_PERIOD = 4
_KEPT_OUTPUT = 64 * 1024

Unexplained = Callable[[census.Installed], census.Installed]


class Samplers:
    def __init__(self, nodes: Mapping[str, Node], history: History, unexplained: Unexplained):
        self._nodes, self._history, self._unexplained = nodes, history, unexplained
        self._shells: dict[tuple[str, str], Sampler[ShellSeen]] = {}
        self._probes: dict[str, tuple[Prober, Sampler[Probed]]] = {}
        self._names: dict[str, str] = {}
        self.traffic = Traffic(nodes, history)
        self.processes = Sampler(
            history, self._list_processes, lambda at, why: ProcessesSeen(at=at, node="", error=why)
        )
        self.census = Sampler(
            history,
            self._take_census,
            lambda at, why: CensusTaken(at=at, error=why),
            _CENSUS_PERIOD,
        )

    def behind(self, condition: BaseCondition) -> Iterator[Sampler[Any]]:
        for leaf in condition.leaves():
            match leaf:
                case Copies() | SameContainers():
                    yield self.processes
                case Requests():
                    yield self.traffic.sampler(leaf.requests)
                case Leftovers():
                    yield self.census
                case ShellCondition(node=node, shell=script):
                    yield self._of_script(node_called(node, self._nodes), script)
                case Probe():
                    yield self._of_probe(leaf)

    def on(self, node: str) -> list[Sampler[Any]]:
        # From copies, because a trap's thread asks while the steps add to them.
        shells = [sampler for (name, _), sampler in [*self._shells.items()] if name == node]
        probes = [sampler for prober, sampler in [*self._probes.values()] if prober.needs(node)]
        return [self.processes, self.census, *shells, *probes, *self.traffic.on(node)]

    def stop(self) -> None:
        self.traffic.stop()
        samplers: list[Sampler[Any]] = [self.processes, self.census, *self._shells.values()]
        for sampler in samplers + [sampler for _, sampler in self._probes.values()]:
            sampler.stop()

    def _of_probe(self, probe: Probe) -> Sampler[Probed]:
        if probe.identity not in self._probes:
            prober = Prober(probe, self._nodes, self._history)
            self._probes[probe.identity] = prober, Sampler(self._history, prober.look, prober.blank)
        return self._probes[probe.identity][1]

    def _of_script(self, node: Node, script: str) -> Sampler[ShellSeen]:
        def blank(at: float, why: str) -> ShellSeen:
            return ShellSeen(at=at, node=node.name, script=script, error=why)

        def ask(at: float) -> list[ShellSeen]:
            result = node.sample(as_question(script), _SAMPLE_SECONDS)
            if result.timed_out:
                return [blank(at, f"the script gave no answer within {_SAMPLE_SECONDS} s")]
            output, stderr = (
                said.strip()[-_KEPT_OUTPUT:] for said in (result.stdout, result.stderr)
            )
            answer = {"exit": result.exit, "output": output, "stderr": stderr}
            return [blank(at, "").model_copy(update=answer)]

        return self._shells.setdefault((node.name, script), Sampler(self._history, ask, blank))

    def _list_processes(self, at: float) -> list[ProcessesSeen]:
        samples = []
        results = self._on_every_node(
            lambda n: n.sample_in_perl(processes.PROGRAM, _SAMPLE_SECONDS)
        )
        for node, result in results.items():
            found = processes.parse_processes(result.stdout, self._names) if result.ok else []
            error = "" if result.ok else f"cannot list processes on {node}: {result.complaint}"
            samples.append(ProcessesSeen(at=at, node=node, processes=found, error=error))
        return samples

    def _take_census(self, at: float) -> list[CensusTaken]:
        found = []
        results = self._on_every_node(lambda n: n.sample(census.SCRIPT, 2 * _SAMPLE_SECONDS))
        for node, result in results.items():
            if not result.ok:
                return [CensusTaken(at=at, error=f"no census of {node}: {result.complaint}")]
            found += census.find_leftovers(node, result.stdout, self._history)
            found += sorted(self._unexplained(census.parse_installed(node, result.stdout)), key=str)
        return [CensusTaken(at=at, seconds=self._history.now() - at, found=found)]

    def _on_every_node(self, look: Callable[[Node], Completed]) -> dict[str, Completed]:
        """At one time, so that a pod that has moved is not seen on two of them."""
        with ThreadPoolExecutor(len(self._nodes)) as pool:
            return dict(zip(self._nodes, pool.map(look, self._nodes.values()), strict=True))
