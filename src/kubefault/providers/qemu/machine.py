"""One QEMU process."""

import asyncio
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from qemu.qmp import QMPClient, QMPError

from kubefault.errors import LabError
from kubefault.images import programs
from kubefault.images.debian import BaseGuest
from kubefault.node.channel import Channel, Endpoint
from kubefault.providers.qemu.accelerator import QEMU

_CONTROL_SECONDS = 60
_LOGIN_SECONDS = 600
_SSH_PORT = 22


class QemuMachine:
    channel: Channel
    api_port: int

    def __init__(self, arguments: Sequence[str], guest_api_port: int) -> None:
        self._guest_api_port = guest_api_port
        # Nameless, so that even a SIGKILL leaves no file behind.
        self._output = tempfile.TemporaryFile("ab+")  # noqa: SIM115
        self._control_link, qemu_end = socket.socketpair()
        self._loop = asyncio.Runner()
        self._control = QMPClient()
        # Port 0 lets the kernel choose, so two runs never collide.
        forwards = [f"hostfwd=tcp:127.0.0.1:0-:{port}" for port in (_SSH_PORT, guest_api_port)]
        command = [
            *(QEMU, *arguments, "-nodefaults", "-display", "none", "-serial", "stdio"),
            *("-netdev", ",".join(["user,id=net,restrict=on,ipv6=off", *forwards])),
            *("-device", "virtio-net-pci,netdev=net,romfile="),
            *("-chardev", f"socket,id=control,fd={qemu_end.fileno()}"),
            *("-mon", "chardev=control,mode=control"),
        ]
        with qemu_end:
            # In a session of its own, so that after Ctrl-C the logs can still be gathered.
            self._process = subprocess.Popen(
                programs.tethered(command, "KILL"),
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[qemu_end.fileno()],
                start_new_session=True,
            )

    def start(self, guest: BaseGuest, devices: Path | None) -> None:
        """Boot, or continue from saved device state, and log in."""
        self._await(self._control.connect(self._control_link))
        # The RAM is a file already, so only the devices are saved and loaded.
        capability = {"capability": "x-ignore-shared", "state": True}
        self._ask("migrate-set-capabilities", capabilities=[capability])
        if devices is not None:
            with devices.open("rb") as state:
                self._migrate("migrate-incoming", state)
            self._ask("cont")
        ports = self._forwarded_ports()
        self.api_port = ports[self._guest_api_port]
        self.channel = Channel(Endpoint(ports[_SSH_PORT], guest.key, guest.host_key))
        self.channel.wait_for_login(_LOGIN_SECONDS, self._ensure_running)

    def save(self, devices: Path) -> None:
        self.channel.close()
        self._ask("stop")
        with devices.open("wb") as state:
            self._migrate("migrate", state)

    def console(self) -> str:
        self._output.seek(0)
        return self._output.read().decode(errors="replace")

    def destroy(self) -> None:
        self._process.kill()
        self._process.wait()
        if hasattr(self, "channel"):
            self.channel.close()
        try:
            self._loop.run(self._control.disconnect())
        except (QMPError, EOFError, OSError):
            pass  # it reports the kill above
        finally:
            self._loop.close()
            self._control_link.close()
            self._output.close()

    def _migrate(self, command: str, state: IO[bytes]) -> None:
        self._control.send_fd_scm(state.fileno())
        self._ask("getfd", fdname="state")
        self._ask(command, uri="fd:state")
        deadline = time.monotonic() + _CONTROL_SECONDS
        while (progress := self._ask("query-migrate")).get("status") != "completed":
            if progress.get("status") == "failed" or time.monotonic() > deadline:
                raise LabError(f"QEMU's {command} did not complete: {progress}")
            time.sleep(0.05)

    def _forwarded_ports(self) -> dict[int, int]:
        table = self._ask("human-monitor-command", **{"command-line": "info usernet"})
        rows = re.findall(r"HOST_FORWARD\]\s+\d+\s+127\.0\.0\.1\s+(\d+)\s+\S+\s+(\d+)", table)
        return {int(guest): int(host) for host, guest in rows}

    def _ensure_running(self) -> None:
        if self._process.poll() is not None:
            raise LabError(f"QEMU exited with status {self._process.returncode}")

    def _ask(self, command: str, **arguments: object) -> Any:
        return self._await(self._control.execute(command, arguments))

    def _await(self, request: Any) -> Any:
        try:
            return self._loop.run(asyncio.wait_for(request, _CONTROL_SECONDS))
        except (QMPError, EOFError, OSError) as error:
            raise LabError(f"QEMU did not answer: {error}") from error
