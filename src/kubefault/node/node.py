"""A node as tests and faults see it."""

import io
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kubefault.errors import LabError, StepFailed, unknown_word
from kubefault.node.channel import Channel, Completed
from kubefault.node.interpreters import Perl
from kubefault.node.layout import Layout


class Node:
    """`channel` is asked for at each command, so a node can outlive the VM behind it."""

    def __init__(self, name: str, channel: Callable[[], Channel], layout: Layout) -> None:
        self.name = name
        self.layout = layout
        self.channel = channel

    def run(
        self, script: str, *, seconds: float = 60, env: Mapping[str, str] | None = None
    ) -> Completed:
        """Run a bash script as root, and return how it ended."""
        variables = {**self.layout.environment, **(env or {})}
        return self.channel().run(self.layout.prelude + script, seconds, variables)

    def sample(self, script: str, seconds: float) -> Completed:
        """Like `run`, and cheaper for a script that is run again and again."""
        return self.channel().sample(self.layout.prelude + script, seconds, self.layout.environment)

    def sample_in_perl(self, program: str, seconds: float) -> Completed:
        return self.channel().sample(program, seconds, self.layout.environment, Perl)

    def must(
        self, script: str, *, seconds: float = 60, env: Mapping[str, str] | None = None
    ) -> str:
        """Run a script that the lab depends on, and return its output."""
        return self._output(script, self.run(f"set -e\n{script}", seconds=seconds, env=env))

    def must_pipe(self, data: BinaryIO, command: str, *, seconds: float = 60) -> str:
        return self._output(command, self.channel().pipe(data, command, seconds))

    def read(self, path: str) -> str:
        return self.must(f"cat {shlex.quote(path)}")

    def write(self, path: str, text: str) -> None:
        self.must_pipe(io.BytesIO(text.encode()), f"cat > {shlex.quote(path)}")

    def upload(self, file: Path, path: str) -> None:
        with file.open("rb") as content:
            self.must_pipe(content, f"cat > {shlex.quote(path)}", seconds=1800)

    def unit(self, role_or_name: str) -> "Unit":
        return Unit(self, self.layout.unit(role_or_name))

    def _output(self, script: str, result: Completed) -> str:
        if not result.ok:
            first_line = script.strip().splitlines()[0]
            raise LabError(f"{self.name}: `{first_line}` failed, {result.complaint}")
        return result.stdout


def node_name(number: int) -> str:
    return f"node{number}"


def node_called(name: str, nodes: Mapping[str, Node]) -> Node:
    if name not in nodes:
        raise StepFailed(unknown_word("node", name, nodes))
    return nodes[name]


@dataclass(frozen=True)
class Unit:
    """A systemd unit. Nothing is cached: nodes change under a test."""

    node: Node
    name: str

    def show(self, name: str) -> str:
        """The value of one systemd property, such as `KillMode`."""
        command = shlex.join(["systemctl", "show", "--value", "-p", name, "--", self.name])
        return self.node.must(command).strip()
