"""What the lab needs from a provider."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from kubefault.guests.systems import Guest
from kubefault.node.channel import Channel
from kubefault.node.node import node_name

Command = list[str]

PANIC = "Kernel panic"

_LAST_LINES = 15
# A booting guest resets its terminal, and must not reset the user's.
_TERMINAL_CODES = re.compile(r"\x1b(\[[ -?]*[@-~]|\][^\a\x1b\n]*\a?)?")


@dataclass(frozen=True)
class Hardware:
    """Of each node. `memory` is in MiB, and `disk` in GiB; with none, that is the image's."""

    cpus: int = 2
    memory: int = 3072
    disk: int | None = None


@dataclass(frozen=True)
class Machines:
    """What a provider is asked for. A guest that is built here comes with its Kubernetes."""

    guest: Guest
    kubernetes: str
    nodes: int
    hardware: Hardware
    accelerator: str
    api_port: int


class Machine(Protocol):
    """A running VM that root can log in to."""

    channel: Channel

    def console(self) -> str:
        """What the guest has written to its console since it was started or restored."""


class Fleet(Protocol):
    """A lab's machines, node1 first. They share a private network, and end with this process."""

    @property
    def machines(self) -> Sequence[Machine]: ...

    @property
    def api_address(self) -> str:
        """The `host:port` at which this host reaches node1's API port."""

    def destroy(self) -> None: ...

    def release(self) -> list[Command]:
        """Let the machines outlive this process. The commands end them, from any other."""


def last_words(machines: Sequence[Machine]) -> str:
    """How each console ended, to follow the message of an error."""
    return "".join(
        f"\nThe console of {node_name(number)} ended with:\n" + "\n".join(lines)
        for number, machine in enumerate(machines, 1)
        if (lines := _telling_lines(machine.console()))
    )


def _telling_lines(console: str) -> list[str]:
    """The last ones, and the reason for a panic, which its stack trace has pushed further up."""
    lines = _TERMINAL_CODES.sub("", console).strip().splitlines()
    panics = [f"{line}\n..." for line in lines[:-_LAST_LINES] if PANIC in line]
    return [*panics[-1:], *lines[-_LAST_LINES:]]


class Provider(Protocol):
    accelerator: str
    # The programs that it needs on the host, each with the Debian package that has it.
    programs: ClassVar[Mapping[str, str]]
    needs_linux: ClassVar[bool]
    # Whether a snapshot is quick enough to be worth it for steps that several trials share.
    has_quick_snapshots: ClassVar[bool]

    def __init__(self, machines: Machines) -> None: ...

    def snapshot(
        self,
        name: str,
        inputs: Sequence[str | Path],
        prepare: Callable[[Fleet], None],
        parent: Path | None = None,
    ) -> Path:
        """Boot the guests, or continue from `parent`; prepare and save them. Cached by `inputs`."""

    def restore(self, snapshot: Path) -> Fleet:
        """A throwaway copy of a snapshot."""

    def discard(self, snapshot: Path) -> None: ...
