"""Programs on the host: finding them, and running them so that none outlives us."""

import os
import platform
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from kubefault.errors import LabError

_DEBIAN_PACKAGE = {
    "apt-get": "apt",
    "dpkg-deb": "dpkg",
    "mke2fs": "e2fsprogs",
    "qemu-img": "qemu-utils",
    "setpriv": "util-linux",
    "ssh": "openssh-client",
    "ssh-keygen": "openssh-client",
    "timeout": "coreutils",
}


def search_path() -> str:
    """PATH with the sbin folders, which Debian leaves out for an ordinary user."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])


def find(program: str, package: str = "") -> str:
    if found := shutil.which(program, path=search_path()):
        return found
    package = package or _DEBIAN_PACKAGE.get(program, program)
    raise LabError(
        f"{program} is not installed; on Debian and Ubuntu it is in the package {package}"
    )


def new_ssh_key(file: Path) -> None:
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "kubefault", "-f", file)


def _tethered(command: Sequence[str | Path]) -> list[str]:
    """The command, such that Linux ends it and its children when the calling thread ends."""
    program, *arguments = map(str, command)
    found = [find(program), *arguments]
    if platform.system() != "Linux":
        return found
    # `timeout` passes a signal on to all of them. mmdebstrap by itself would wait for its children.
    return [find("setpriv"), "--pdeathsig=TERM", find("timeout"), "--kill-after=8", "0", *found]


def run(
    *command: str | Path,
    seconds: float = 120,
    stdin: BinaryIO | None = None,
    stdout: BinaryIO | None = None,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    name: str = "",
) -> str:
    """Run a program to its end. Return its output, unless that goes to `stdout`."""
    name = name or str(command[0])
    # Files, because a write to a pipe would kill a program that is cleaning up after our death.
    with (
        TemporaryFile("w+", encoding="utf-8", errors="replace") as output,
        TemporaryFile("w+", encoding="utf-8", errors="replace") as errors,
        subprocess.Popen(
            _tethered(command),
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or output,
            stderr=errors,
            env={**os.environ, "PATH": search_path(), **(env or {})},
            cwd=cwd,
        ) as process,
    ):
        try:
            if process.wait(seconds) == 0:
                return _whole(output)
            failure = f"failed with exit {process.returncode}"
        except subprocess.TimeoutExpired:
            failure = f"did not finish within {seconds:.0f} s"
        finally:
            # Asked first: mmdebstrap has mounts and files of other user IDs to clean up.
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
        raise LabError(f"{name} {failure}:\n{_gist(_whole(errors) or _whole(output))}")


def _whole(file: IO[str]) -> str:
    file.seek(0)
    return file.read()


def _gist(output: str) -> str:
    """A build gives its reason last, and a crash gives it first."""
    lines = output.strip().splitlines()
    return "\n".join(lines if len(lines) <= 20 else [*lines[:5], "...", *lines[-15:]])
