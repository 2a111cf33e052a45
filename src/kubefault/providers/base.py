"""What the lab needs from a provider."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from kubefault.node.channel import Channel


class Machine(Protocol):
    """A running VM that can be logged in to, with the Kubernetes payload at /opt/kubefault."""

    channel: Channel
    api_port: int

    def console(self) -> str:
        """What the guest has written to its console since it was started or restored."""

    def destroy(self) -> None: ...


class Provider(Protocol):
    accelerator: str

    def snapshot(
        self,
        name: str,
        inputs: Sequence[str | Path],
        prepare: Callable[[Machine], None],
        parent: Path | None = None,
    ) -> Path:
        """Boot a guest, or continue from `parent`; prepare it; save it. Cached by `inputs`."""

    def restore(self, snapshot: Path) -> Machine:
        """A throwaway copy of a snapshot."""
