"""A running cluster."""

import time
from types import TracebackType
from typing import Self

import yaml

from kubefault.lab.spec import LabSpec
from kubefault.node.node import Node, node_called, node_name
from kubefault.providers.base import Fleet, Machine
from kubefault.providers.kept import KeptLab
from kubefault.record.api import Api


class Cluster:
    def __init__(self, fleet: Fleet, spec: LabSpec) -> None:
        self._fleet, self.distro, self._layout = fleet, spec.parts.distro, spec.layout
        self.machines = {node_name(n): machine for n, machine in enumerate(fleet.machines, 1)}
        self.nodes = {name: self._node_on(name, machine) for name, machine in self.machines.items()}
        self._api: Api | None = None
        self._is_kept = False

    def node(self, name: str = "node1") -> Node:
        return node_called(name, self.nodes)

    @property
    def api(self) -> Api:
        if self._api is None:
            config = yaml.safe_load(self.node().read(self._layout.kubeconfig))
            config["clusters"][0]["cluster"]["server"] = f"https://{self._fleet.api_address}"
            self._api = Api(config)
        return self._api

    def step_clocks(self) -> None:
        """A restored guest believes that no time has passed since its snapshot."""
        # The first command after a restore is slow, and would set the clock late by as much.
        for node in self.nodes.values():
            node.must("date")
        mending = script.read_text() if (script := self.distro.after_clock_step) else ""
        for node in self.nodes.values():
            node.must(f"date --set=@{time.time():.3f}\n{mending}")

    def keep(self) -> KeptLab:
        """Leave the machines running, after `close` and after this process."""
        kept = KeptLab.of(self._fleet, yaml.safe_dump(self.api.kubeconfig))
        self._is_kept = True
        return kept

    def close(self) -> None:
        try:
            if not self._is_kept:
                self._fleet.destroy()
        finally:
            for machine in self.machines.values():
                machine.channel.close()
            if self._api is not None:
                self._api.close()

    def _node_on(self, name: str, machine: Machine) -> Node:
        return Node(name, lambda: machine.channel, self._layout)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
