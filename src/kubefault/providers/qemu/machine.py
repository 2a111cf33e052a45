"""One QEMU process."""

import asyncio
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qemu.qmp import QMPClient, QMPError

from kubefault.errors import LabError
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host import programs
from kubefault.node.channel import Channel, Endpoint
from kubefault.providers.base import PANIC, Command
from kubefault.providers.tether import Tether

QEMU = ARCHITECTURE.qemu

_CONTROL_SECONDS = 60
_LOGIN_SECONDS = 600
# Only if the process still has the name that we gave it: its ID may have been used again.
_KILL = 'if grep -qsa "$2" "/proc/$1/cmdline"; then kill -KILL "$1"; fi'


def qemu_version() -> str:
    return programs.run(QEMU, "--version").splitlines()[0]


class QemuMachine:
    """It starts paused. `links` are file descriptors that `arguments` name."""

    channel: Channel
    forwarded: dict[int, int]

    def __init__(self, arguments: Sequence[str], links: Sequence[int] = ()) -> None:
        name = f"kubefault-{secrets.token_hex(8)}"
        # Nameless, so that even a SIGKILL leaves no file behind.
        self._output = tempfile.TemporaryFile("ab+")  # noqa: SIM115
        self._control_link, qemu_end = socket.socketpair()
        self._loop = asyncio.Runner()
        self._control = QMPClient()
        command = [
            *(programs.find(QEMU), "-name", name, *arguments),
            *("-S", "-nodefaults", "-display", "none", "-serial", "stdio"),
            *("-chardev", f"socket,id=control,fd={qemu_end.fileno()}"),
            *("-qmp", "chardev:control"),
        ]
        with qemu_end:
            # In a session of its own, so that after Ctrl-C the logs can still be gathered.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[qemu_end.fileno(), *links],
                start_new_session=True,
            )
        self._tether = Tether(["sh", "-c", _KILL, "sh", str(self._process.pid), name])

    def load(self, devices: Path | None) -> None:
        """Get ready to boot, or to continue from saved device state."""
        self._await(self._control.connect(self._control_link))
        # The RAM is a file already, so only the devices are saved and loaded.
        capability = {"capability": "x-ignore-shared", "state": True}
        self._ask("migrate-set-capabilities", capabilities=[capability])
        if devices is not None:
            with self._migrating("migrate-incoming", devices) as link:
                link.sendall(devices.read_bytes())

    def run(self) -> None:
        self._ask("cont")

    def log_in(self, port: int, key: Path, host_key: Path) -> None:
        self.forwarded = self._forwarded_ports()
        self.channel = Channel(Endpoint("127.0.0.1", self.forwarded[port], key, host_key))
        self.channel.wait_for_login(_LOGIN_SECONDS, self.ensure_running)

    def pause(self) -> None:
        self.channel.close()
        self._ask("stop")

    def save(self, devices: Path) -> None:
        with (
            self._migrating("migrate", devices) as link,
            link.makefile("rb") as state,
            devices.open("wb") as file,
        ):
            shutil.copyfileobj(state, file)

    def console(self) -> str:
        self._output.seek(0)
        text = self._output.read().decode(errors="replace")
        status = self._process.poll()
        return text if status is None else f"{text}\n(QEMU exited with status {status})"

    def ensure_running(self) -> None:
        if self._process.poll() is not None:
            raise LabError(f"QEMU exited with status {self._process.returncode}")
        if PANIC in self.console():
            raise LabError("the guest's kernel panicked")

    def release(self) -> Command:
        self._tether.cut()
        self._let_go_of_control()
        return self._tether.command

    def destroy(self) -> None:
        self._process.kill()
        self._process.wait()
        if hasattr(self, "channel"):
            self.channel.close()
        self.release()
        self._output.close()

    def _let_go_of_control(self) -> None:
        try:
            self._loop.run(self._control.disconnect())
        except (QMPError, EOFError, OSError):
            pass  # QEMU is gone already
        finally:
            self._loop.close()
            self._control_link.close()

    @contextmanager
    def _migrating(self, command: str, devices: Path) -> Iterator[socket.socket]:
        """Over a socket, because QEMU 11 refuses a file's descriptor, and 7.2 has no `file:`."""
        link, qemu_end = socket.socketpair()
        with link:
            with qemu_end:
                self._control.send_fd_scm(qemu_end.fileno())
            self._ask("getfd", fdname="state")
            self._ask(command, uri="fd:state")
            link.settimeout(_CONTROL_SECONDS)
            try:
                yield link
            except OSError as error:
                raise LabError(f"QEMU's {command} of {devices} failed: {error}") from error
        deadline = time.monotonic() + _CONTROL_SECONDS
        while (progress := self._ask("query-migrate")).get("status") != "completed":
            if progress.get("status") == "failed" or time.monotonic() > deadline:
                raise LabError(f"QEMU's {command} did not complete: {progress}")
            time.sleep(0.05)

    def _forwarded_ports(self) -> dict[int, int]:
        table = self._ask("human-monitor-command", **{"command-line": "info usernet"})
        rows = re.findall(r"HOST_FORWARD\]\s+\d+\s+127\.0\.0\.1\s+(\d+)\s+\S+\s+(\d+)", table)
        return {int(guest): int(host) for host, guest in rows}

    def _ask(self, command: str, **arguments: object) -> Any:
        return self._await(self._control.execute(command, arguments))

    def _await(self, request: Any) -> Any:
        try:
            return self._loop.run(asyncio.wait_for(request, _CONTROL_SECONDS))
        except (QMPError, EOFError, OSError) as error:
            raise LabError(f"QEMU did not answer: {error}") from error
