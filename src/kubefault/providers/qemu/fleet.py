"""A lab's QEMU processes, and the private network between them."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kubefault.errors import GuestPanicked, LabError
from kubefault.node.node import node_name
from kubefault.providers.base import PANIC, Command, last_words
from kubefault.providers.qemu.machine import QemuMachine
from kubefault.providers.qemu.media import OUTER_MAC, BootMedia

_SSH_PORT = 22


class QemuFleet:
    def __init__(self, media: BootMedia, api_port: int) -> None:
        self._media, self._api_port = media, api_port
        self.machines: list[QemuMachine] = []

    def start(self, hardware: Sequence[list[str]], resume: Path | None) -> None:
        """Boot one machine for each list of arguments, or continue from a snapshot, and log in."""
        with ExitStack() as cables:
            pairs = [socket.socketpair() for _ in hardware[1:]]
            ends = [[cables.enter_context(end).fileno() for end in pair] for pair in pairs]
            links = [[hub_end for hub_end, _ in ends], *([far_end] for _, far_end in ends)]
            for number, (arguments, own_links) in enumerate(zip(hardware, links, strict=True), 1):
                networks = [*self._outer_network(), *_private_network(number, own_links)]
                self.machines.append(QemuMachine([*arguments, *networks], own_links))
        for number, machine in enumerate(self.machines, 1):
            machine.load(resume and resume / node_name(number) / "devices")
        for machine in self.machines:
            machine.run()
        for machine in self.machines:
            machine.log_in(_SSH_PORT, self._media.key, self._media.host_key)

    @property
    def api_address(self) -> str:
        return f"127.0.0.1:{self.machines[0].forwarded[self._api_port]}"

    def save(self, snapshot: Path) -> None:
        """All are stopped first, so that none remembers a packet that another has yet to send."""
        for machine in self.machines:
            machine.pause()
        for number, machine in enumerate(self.machines, 1):
            machine.save(snapshot / node_name(number) / "devices")

    def destroy(self) -> None:
        while self.machines:
            self.machines.pop().destroy()

    def release(self) -> list[Command]:
        return [machine.release() for machine in self.machines]

    @contextmanager
    def destroyed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            consoles = last_words(self.machines)
            self.destroy()
            if isinstance(error, LabError) and consoles:
                kind = GuestPanicked if PANIC in consoles else LabError
                raise kind(f"{error}{consoles}") from error
            raise

    def _outer_network(self) -> list[str]:
        restrict = "on" if self._media.is_offline else "off"
        # Port 0 lets the kernel choose, so two runs never collide.
        forwards = [f"hostfwd=tcp:127.0.0.1:0-:{port}" for port in (_SSH_PORT, self._api_port)]
        return [
            *("-netdev", ",".join([f"user,id=outer,restrict={restrict},ipv6=off", *forwards])),
            *("-device", f"virtio-net-pci,netdev=outer,mac={OUTER_MAC},romfile="),
        ]


def _private_network(number: int, links: Sequence[int]) -> list[str]:
    """A hub with a socket to each linked machine. That takes no root, and no port."""
    card = f"virtio-net-pci,mac=52:54:00:4b:46:{number:02x},romfile="
    if not links:
        # A card with no cable drops packets. An empty hub holds them, and the guest logs timeouts.
        return ["-device", card]
    arguments = ["-netdev", "hubport,id=private,hubid=0", "-device", f"{card},netdev=private"]
    for link in links:
        arguments += ["-netdev", f"socket,id=link{link},fd={link}"]
        arguments += ["-netdev", f"hubport,id=port{link},hubid=0,netdev=link{link}"]
    return arguments
