"""A running cluster."""

import time
from types import TracebackType
from typing import Self

from kubefault.distros.base import Distro
from kubefault.errors import StepFailed, unknown_word
from kubefault.node.node import Node
from kubefault.observe.api import Api
from kubefault.providers.base import Machine


class Cluster:
    def __init__(self, machine: Machine, distro: Distro) -> None:
        self.machine = machine
        self.nodes = {"node1": Node("node1", lambda: machine.channel, distro.layout)}
        self._api: Api | None = None

    def node(self, name: str = "node1") -> Node:
        if name not in self.nodes:
            raise StepFailed(unknown_word("node", name, self.nodes))
        return self.nodes[name]

    @property
    def api(self) -> Api:
        if self._api is None:
            node = self.node()
            self._api = Api(node.read(node.layout.kubeconfig), self.machine.api_port)
        return self._api

    def step_clocks(self) -> None:
        """A restored guest believes that no time has passed since its snapshot."""
        for node in self.nodes.values():
            # The first command after a restore is slow, and would set the clock late by as much.
            node.must("date")
            node.must(f"date --set=@{time.time():.3f}")

    def close(self) -> None:
        self.machine.destroy()
        if self._api is not None:
            self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
