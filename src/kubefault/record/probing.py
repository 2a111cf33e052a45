"""Running a probe's script wherever its condition looks just now."""

import shlex
from collections.abc import Mapping

from kubefault.judge.following import Latest
from kubefault.judge.history import History, Json, ProbeAnswer, Probed
from kubefault.judge.paths import PodPath, without_role
from kubefault.judge.pod_folders import NoFolder, PodFolders, node_of
from kubefault.judge.probe_signal import DOWN, NOTHING, UNREADABLE
from kubefault.judge.probes import Probe
from kubefault.judge.selection import Selection
from kubefault.node.node import Node, node_called

_SECONDS = 30
_MOST_BYTES = 64 * 1024


class Prober:
    def __init__(self, probe: Probe, nodes: Mapping[str, Node], history: History) -> None:
        self._probe, self._nodes, self._script = probe, nodes, probe.script()
        self._node_objects = Latest("node", history)
        place = probe.place
        self._folders = PodFolders(place, history) if isinstance(place, PodPath) else None
        node_called(probe.node, nodes)

    def needs(self, node: str) -> bool:
        if self._folders is None:
            return node in (self._probe.node, self._probe.asked_from)
        return node in map(node_of, self._folders.meant())

    def blank(self, at: float, why: str) -> Probed:
        return Probed(
            at=at, probe=self._probe.identity, answers=[ProbeAnswer(exit=DOWN, stderr=why)]
        )

    def look(self, at: float) -> list[Probed]:
        probe = self._probe
        if (folders := self._folders) is None:
            place = probe.place if isinstance(probe.place, str) else ""
            answers = [self._ask(probe.node, probe.asked_from, place)]
        else:
            answers = [self._of_pod(folders, pod) for pod in folders.meant()]
        return [Probed(at=at, probe=probe.identity, answers=answers or [ProbeAnswer(exit=NOTHING)])]

    def _of_pod(self, folders: PodFolders, pod: Json) -> ProbeAnswer:
        try:
            place, node = folders.of(pod), node_of(pod)
        except NoFolder as why:
            return ProbeAnswer(exit=UNREADABLE, stderr=str(why))
        if place is None:
            return ProbeAnswer(exit=NOTHING)
        if node not in self._nodes:
            return ProbeAnswer(exit=UNREADABLE, stderr=f"the lab has no node {node}")
        return self._ask(node, node, place)

    def _ask(self, about: str, on: str, place: str) -> ProbeAnswer:
        node, variables = self._nodes[on], self._probe.parameters()
        if place:
            variables["PLACE"] = place = without_role(place, node.layout.environment)
        if "UNIT" in variables:
            variables["UNIT"] = node.layout.unit(variables["UNIT"])
        if about != on:
            variables["ADDRESS"] = self._address_of(about)
            if not variables["ADDRESS"]:
                return ProbeAnswer(node=about, exit=DOWN, stderr="the API has no address for it")
        exports = "".join(f"export {k}={shlex.quote(v)}\n" for k, v in variables.items())
        result = node.sample(exports + self._script, _SECONDS)
        status, output, stderr = result.exit, result.stdout, result.stderr.strip()[-1000:]
        if result.timed_out:
            status, output, stderr = DOWN, "", f"there was no answer within {_SECONDS} s"
        elif len(output.encode()) > _MOST_BYTES:
            status, output, stderr = UNREADABLE, "", "it is over the 64 KiB that are compared"
        return ProbeAnswer(
            node=about, place=place, exit=status, output=output.strip(), stderr=stderr
        )

    def _address_of(self, node: str) -> str:
        for seen in self._node_objects.of(Selection(kind="node", name=node)):
            for address in seen.object.get("status", {}).get("addresses", []):
                if address["type"] == "InternalIP":
                    return str(address["address"])
        return ""
