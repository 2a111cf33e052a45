"""One kept SSH connection. No wait for it is endless, and no command is sent twice."""

import base64
import io
import logging
import shlex
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import paramiko

from kubefault.errors import LabError
from kubefault.node.interpreters import Bash, Interpreter, exports
from kubefault.node.streams import Streams

# Refused logins are routine while a guest boots; the last one is reported in our own error.
_SSH_LOG = logging.getLogger("kubefault-ssh")
_SSH_LOG.disabled = True

_SSH_ERRORS = (paramiko.SSHException, EOFError, OSError)
_ANSWER_SECONDS = 30
_KILLED = 137
_TIMEOUT_EXITS = (124, _KILLED, -1)


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    key: Path
    host_key: Path | None = None


@dataclass(frozen=True)
class Completed:
    exit: int
    stdout: str
    stderr: str
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.exit == 0

    @property
    def complaint(self) -> str:
        """How the command ended, with the last that it said."""
        ending = "ran out of time" if self.timed_out else f"exit {self.exit}"
        said = "\n".join((self.stderr.strip() or self.stdout.strip()).splitlines()[-12:])
        return f"{ending}: {said}" if said else ending


class Channel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._transport: paramiko.Transport | None = None
        self._connecting = threading.Lock()
        self._idle: dict[type[Interpreter], list[Interpreter]] = defaultdict(list)

    def wait_for_login(
        self, seconds: float, while_alive: Callable[[], None] = lambda: None
    ) -> None:
        deadline = time.monotonic() + seconds
        while True:
            while_alive()
            try:
                self._connection(patience=5)
                return
            except _SSH_ERRORS as error:
                if time.monotonic() > deadline:
                    raise LabError(f"no SSH login within {seconds:.0f} s: {error!r}") from error
                time.sleep(0.5)

    def run(self, script: str, seconds: float, env: Mapping[str, str] | None = None) -> Completed:
        """Run a bash script as root. The guest kills it once `seconds` have passed."""
        # Sent on stdin, so that a script's `pgrep -f` does not find the script itself.
        text = f"{exports(env or {})}eval {shlex.quote(script)} </dev/null\n"
        return self._execute("bash -s", io.BytesIO(text.encode()), seconds)

    def sample(
        self,
        script: str,
        seconds: float,
        env: Mapping[str, str] | None = None,
        language: type[Interpreter] = Bash,
    ) -> Completed:
        """Like `run`, and cheaper for a script that is run again and again."""
        with self._answering_within(seconds):
            interpreter = self._idle_interpreter(language)
            status, streams = interpreter.run(script, seconds, env or {})
            if status is not None:
                self._idle[language].append(interpreter)
                return Completed(status, *streams.decoded())
            if not interpreter.is_connected:
                raise EOFError("the connection closed in mid-command")
            timed_out = interpreter.is_alive
            interpreter.close()
        if timed_out:
            self.run(f"kill -KILL -- -{interpreter.group}", _ANSWER_SECONDS)
        return Completed(_KILLED, *streams.decoded(), timed_out)

    def pipe(self, data: BinaryIO, command: str, seconds: float) -> Completed:
        """Run a command that reads `data` from its standard input."""
        return self._execute(f"bash -c {shlex.quote(command)}", data, seconds)

    def start(self, script: str) -> paramiko.Channel:
        """For a script that goes on printing until the caller closes what is returned."""
        with self._answering_within(0):
            session = self._session()
            session.set_combine_stderr(True)
            session.exec_command("exec bash -s")
            session.sendall(script.encode())
            session.shutdown_write()
        return session

    def close(self) -> None:
        if self._transport is not None:
            self._transport.close()

    def _connection(self, patience: float = _ANSWER_SECONDS) -> paramiko.Transport:
        with self._connecting:
            if self._transport is None or not self._transport.is_active():
                self._transport = self._log_in(patience)
            return self._transport

    def _log_in(self, patience: float) -> paramiko.Transport:
        endpoint = self.endpoint
        link = socket.create_connection((endpoint.host, endpoint.port), timeout=patience)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        transport = paramiko.Transport(link)
        transport.set_log_channel(_SSH_LOG.name)
        transport.banner_timeout = patience
        try:
            transport.connect(
                hostkey=_public_key(endpoint.host_key) if endpoint.host_key else None,
                username="root",
                pkey=paramiko.PKey.from_path(endpoint.key),
            )
        except BaseException:
            transport.close()
            raise
        return transport

    @contextmanager
    def _answering_within(self, seconds: float) -> Iterator[None]:
        started = time.monotonic()
        # Closing the connection wakes paramiko from any wait, including those without a timeout.
        watchdog = threading.Timer(seconds + _ANSWER_SECONDS, self.close)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        except _SSH_ERRORS as error:
            waited = time.monotonic() - started
            why = str(error) or type(error).__name__
            raise LabError(f"the node stopped answering after {waited:.0f} s: {why}") from error
        finally:
            watchdog.cancel()

    def _session(self) -> paramiko.Channel:
        return self._connection().open_session(timeout=_ANSWER_SECONDS)

    def _idle_interpreter(self, language: type[Interpreter]) -> Interpreter:
        with suppress(IndexError):
            while True:
                if (interpreter := self._idle[language].pop()).is_alive:
                    return interpreter
        return language(self._session())

    def _execute(self, command: str, stdin: BinaryIO, seconds: float) -> Completed:
        started = time.monotonic()
        with self._answering_within(seconds), self._session() as session:
            session.exec_command(f"exec timeout -k 2 {seconds:.1f} {command}")
            while chunk := stdin.read(2**20):
                session.sendall(chunk)
            session.shutdown_write()
            streams = Streams(session)
            streams.drain()
            status = session.recv_exit_status()
            if status == -1 and not session.get_transport().is_active():
                raise EOFError("the connection closed in mid-command")
        timed_out = status in _TIMEOUT_EXITS and time.monotonic() - started >= seconds
        # SSH has no exit status for a command that a signal ended.
        return Completed(_KILLED if status == -1 else status, *streams.decoded(), timed_out)


def _public_key(file: Path) -> paramiko.PKey:
    kind, content, *_ = file.read_text().split()
    return paramiko.PKey.from_type_string(kind, base64.b64decode(content))
