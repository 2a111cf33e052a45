"""Traffic: a client on a node writes down each request, and the lab reads that into the history."""

import math
from collections.abc import Mapping
from pathlib import Path

from kubefault.errors import StepFailed
from kubefault.faults.base import LIBRARY
from kubefault.faults.network import NETWORK_SCRIPT
from kubefault.judge.history import History, Request, RequestsRead, TrafficBegan
from kubefault.node.node import Node
from kubefault.record.sampler import Sampler
from kubefault.scenario.traffic import TrafficOptions

_HERE = Path(__file__).parent
ADDRESS_SCRIPT = (_HERE / "address.sh").read_text()
START_SCRIPT = "\n".join(map(Path.read_text, [LIBRARY, NETWORK_SCRIPT, _HERE / "start.sh"]))
CLIENT = (_HERE / "client.pl").read_text()

_READ_SCRIPT = (_HERE / "read.sh").read_text()
_POD_IS_ELSEWHERE = 3
_READ_PERIOD = 2


def start_traffic(
    options: TrafficOptions, first: Node, origins: list[Node], pod_uid: str, seconds: float
) -> Node:
    """Returns the one of `origins` that sends it, once a request has been answered."""
    found = first.run(ADDRESS_SCRIPT, seconds=seconds, env=options.environment)
    if not found.ok:
        advice = "; this needs `lab: {addons: [dns]}`" * bool(options.dns)
        raise StepFailed(found.stderr.strip().rpartition("\n")[2] + advice or found.complaint)
    own = {"ADDRESS": found.stdout.strip(), "POD_UID": pod_uid, "PATIENCE": f"{seconds:.0f}"}
    variables = options.environment | own | {"CLIENT": CLIENT, "LOG": _log_of(options.name)}
    for node in origins:
        started = node.run(START_SCRIPT, seconds=seconds + 30, env=variables)
        if started.ok:
            return node
        if started.exit != _POD_IS_ELSEWHERE:
            raise StepFailed(started.stderr.strip() or started.complaint)
    raise StepFailed(f"{options.from_} runs on no node")


class Traffic:
    """The readers of a history's clients, including those that began before its snapshot."""

    def __init__(self, nodes: Mapping[str, Node], history: History) -> None:
        self._nodes, self._history = nodes, history
        self._samplers: dict[str, Sampler[RequestsRead]] = {}
        self._zero: dict[str, float] = {}

    def sampler(self, name: str) -> Sampler[RequestsRead]:
        """It may be asked for before its client has begun."""

        def blank(at: float, why: str) -> RequestsRead:
            return RequestsRead(at=at, name=name, error=why)

        reader = Sampler(self._history, lambda at: self._read(name, at), blank, _READ_PERIOD)
        return self._samplers.setdefault(name, reader)

    def on(self, node: str) -> list[Sampler[RequestsRead]]:
        return [self.sampler(b.name) for b in self._history.of(TrafficBegan) if b.node == node]

    def read_all(self) -> None:
        for began in self._history.of(TrafficBegan):
            self.sampler(began.name).look_now()

    def stop(self) -> None:
        for sampler in self._samplers.values():
            sampler.stop()

    def _read(self, name: str, at: float) -> list[RequestsRead]:
        began = next((b for b in self._history.of(TrafficBegan) if b.name == name), None)
        if began is None:
            return []
        known = [r for e in self._history.of(RequestsRead) if e.name == name for r in e.requests]
        variables = {"LOG": _log_of(name), "FIRST": str(len(known) + 1)}
        result = self._nodes[began.node].run(_READ_SCRIPT, env=variables)
        if not result.ok:
            return []
        # What follows the last line end is still being written.
        head, *lines, _ = result.stdout.split("\n")
        uptime, state = head.split()
        # An answer only ever comes late, so the quickest one places the node's clock best.
        zero = min(self._history.now() - float(uptime), self._zero.get(name, math.inf))
        self._zero[name], latest = zero, known[-1].at if known else 0
        requests = []
        for sent, seconds, failure in (line.split(" ", 2) for line in lines):
            latest = max(latest, round(zero + float(sent), 3))
            requests.append(Request(at=latest, seconds=float(seconds), failure=failure))
        error = "" if state == "runs" else f"the client {name} is no longer running"
        return [RequestsRead(at=at, name=name, requests=requests, error=error)]


def _log_of(name: str) -> str:
    return f"/run/kubefault-traffic/{name}.log"
