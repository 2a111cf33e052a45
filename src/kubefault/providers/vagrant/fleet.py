"""A lab's Vagrant machines while they run. Between tests, they are powered off."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kubefault.errors import LabError
from kubefault.host import programs
from kubefault.host.cache import acquire
from kubefault.host.environment import private_address
from kubefault.node.channel import Channel, Endpoint
from kubefault.providers.base import Command
from kubefault.providers.kept import kept_labs
from kubefault.providers.tether import Tether
from kubefault.providers.vagrant.driver import Driver

_LOGIN_SECONDS = 300


@dataclass
class VagrantMachine:
    channel: Channel

    def console(self) -> str:
        return ""  # Vagrant has no way to read it


class VagrantFleet:
    def __init__(self, driver: Driver, api_port: int) -> None:
        self.machines: list[VagrantMachine] = []
        self.api_address = f"{private_address(1)}:{api_port}"
        self._address = acquire(f"address-{private_address(1)}", "to free the lab's addresses")
        for lab in kept_labs():
            if lab.nodes["node1"].host == private_address(1):
                self._address.release()
                raise LabError(
                    f"{lab.name} has the address {private_address(1)}; end it with "
                    f"`kubefault down --lab {lab.name}`, or set another KUBEFAULT_SUBNET"
                )
        self._tether = Tether(driver.power_off)

    def log_in(self, keys: list[Path]) -> None:
        """On the private network: after a restore, Vagrant may no longer know its own address."""
        for number, key in enumerate(keys, 1):
            self.machines.append(
                VagrantMachine(Channel(Endpoint(private_address(number), 22, key)))
            )
            self.machines[-1].channel.wait_for_login(_LOGIN_SECONDS)

    def hang_up(self) -> None:
        for machine in self.machines:
            machine.channel.close()

    def destroy(self) -> None:
        try:
            programs.run(*self._tether.command, seconds=300, name="powering the lab off")
        finally:
            self.hang_up()
            self.release()

    def release(self) -> list[Command]:
        self._tether.cut()
        self._address.release()
        return [self._tether.command]

    @contextmanager
    def destroyed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(LabError):  # the first error is the one to show
                self.destroy()
            raise
