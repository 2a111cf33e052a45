"""Interpreters that stay on the guest between samples: starting one costs more than most do."""

import re
import secrets
import shlex
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import paramiko

from kubefault.node.streams import Streams

_OPENING_SECONDS = 30


class Interpreter(ABC):
    _COMMAND: ClassVar[str]
    _SAY_PID: ClassVar[str]

    def __init__(self, session: paramiko.Channel) -> None:
        self._session = session
        self._mark = secrets.token_hex(8)
        self._names: dict[str, str] = {}
        session.exec_command(f"exec {self._COMMAND}")
        status, streams = self.run(self._SAY_PID, _OPENING_SECONDS, {})
        if status != 0:
            raise EOFError(f"{self._COMMAND.split()[0]} could not be started")
        # sshd has made it the leader of a process group.
        self.group = int(streams.stdout)

    @property
    def is_alive(self) -> bool:
        return not (self._session.closed or self._session.eof_received)

    @property
    def is_connected(self) -> bool:
        return self._session.get_transport().is_active()

    def run(
        self, script: str, seconds: float, env: Mapping[str, str]
    ) -> tuple[int | None, Streams]:
        """There is no exit status if the time ran out, or the interpreter died."""
        deadline = time.monotonic() + seconds
        self._session.sendall(self._request_for(self._with_variables(script, env)).encode())
        streams = Streams(self._session)
        while time.monotonic() < deadline and not streams.have_ended:
            if not streams.receive(wait=False):
                if (status := self._take_status(streams)) is not None:
                    return status, streams
                streams.receive(wait=True)
        return None, streams

    def close(self) -> None:
        self._session.close()

    @abstractmethod
    def _with_variables(self, script: str, env: Mapping[str, str]) -> str: ...

    @abstractmethod
    def _definition(self, name: str, script: str) -> str: ...

    @abstractmethod
    def _call(self, name: str) -> str:
        """It ends each stream with the mark, and that on stdout with the exit status too."""

    def _request_for(self, script: str) -> str:
        """A script is sent only once."""
        if script in self._names:
            return f"{self._call(self._names[script])}\n"
        name = self._names[script] = f"_kubefault_{len(self._names)}"
        return f"{self._definition(name, script)}\n{self._call(name)}\n"

    def _take_status(self, streams: Streams) -> int | None:
        """Once both streams have their mark, which is then cut off."""
        mark = self._mark.encode()
        out, err = streams.stdout.rfind(mark), streams.stderr.rfind(mark)
        status = re.match(rb"\w+ (\d+)\n", bytes(streams.stdout[out:]))
        if not (status and min(out, err) >= 0 and b"\n" in streams.stderr[err:]):
            return None
        del streams.stdout[out:], streams.stderr[err:]
        return int(status[1])


class Bash(Interpreter):
    """Each script runs in a subshell, so that none leaves anything to the next."""

    _COMMAND = "bash -s"
    _SAY_PID = "echo $$"

    def _with_variables(self, script: str, env: Mapping[str, str]) -> str:
        return exports(env) + script

    def _definition(self, name: str, script: str) -> str:
        return f"{name}={shlex.quote(script)}"

    def _call(self, name: str) -> str:
        return f'(eval "${name}") </dev/null; echo "{self._mark} $?"; echo {self._mark} >&2'


class Perl(Interpreter):
    """For our own programs: it compiles each once, and starts no process. `die` is exit 1."""

    # Under another name, so that no scenario's `pgrep` finds it.
    _COMMAND = "perl -e '$0 = q(lab-recorder); eval while <STDIN>'"
    _SAY_PID = "print $$"

    def _with_variables(self, script: str, env: Mapping[str, str]) -> str:
        return "".join(f"local $ENV{{{k}}} = {_in_perl(v)}; " for k, v in env.items()) + script

    def _definition(self, name: str, script: str) -> str:
        return f'${name} = eval "sub {{" . {_in_perl(script)} . "\\n}}" or warn $@;'

    def _call(self, name: str) -> str:
        status = f"my $status = eval {{ ${name}->(); 0 }} // do {{ warn $@; 1 }};"
        marks = f'print "{self._mark} $status\\n"; print STDERR "{self._mark}\\n";'
        return f"{status} {marks} {{ local $| = 1 }}"  # which flushes


def exports(env: Mapping[str, str]) -> str:
    return "".join(f"export {k}={shlex.quote(v)}\n" for k, v in env.items())


def _in_perl(text: str) -> str:
    """On one line."""
    return f"pack('H*', '{text.encode().hex()}')"
