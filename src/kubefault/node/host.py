"""testinfra's `host` over our channel: its own SSH backend has no deadlines, and can resend."""

from collections.abc import Callable
from typing import Any

from testinfra.backend.base import BaseBackend, CommandResult
from testinfra.host import Host

from kubefault.errors import StepFailed
from kubefault.node.node import Node


class _Backend(BaseBackend):
    NAME = "kubefault"

    def __init__(self, node: Callable[[], Node]) -> None:
        super().__init__("node1")
        self._node = node

    def run(self, command: str, *args: str, **kwargs: Any) -> CommandResult:
        script = self.get_command(command, *args)
        result = self._node().run(script)
        if result.timed_out:
            raise StepFailed(f"`{script}` {result.complaint}")
        return self.result(result.exit, script.encode(), result.stdout, result.stderr)


def testinfra_host(node: Callable[[], Node]) -> Host:
    """A host that asks for its node at each command, so it can be made before any VM boots."""
    backend = _Backend(node)
    host = Host(backend)
    backend.set_host(host)
    return host
