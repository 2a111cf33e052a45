"""Programs on the host: finding them, and running them so that none outlives us."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from kubefault.errors import LabError

_DEBIAN_PACKAGE = {
    "dpkg-deb": "dpkg",
    "mke2fs": "e2fsprogs",
    "qemu-img": "qemu-utils",
    "qemu-system-x86_64": "qemu-system-x86",
    "setpriv": "util-linux",
    "ssh-keygen": "openssh-client",
}


def search_path() -> str:
    """PATH with the sbin folders, which Debian leaves out for an ordinary user."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])


def find(program: str) -> str:
    if found := shutil.which(program, path=search_path()):
        return found
    package = _DEBIAN_PACKAGE.get(program, program)
    raise LabError(
        f"{program} is not installed; on Debian and Ubuntu it is in the package {package}"
    )


def tethered(command: Sequence[str | Path], signal: str) -> list[str]:
    """The command, such that the kernel sends it `signal` when the calling thread ends."""
    program, *arguments = map(str, command)
    return [find("setpriv"), "--pdeathsig", signal, find(program), *arguments]


def run(
    *command: str | Path,
    seconds: float = 120,
    stdin: BinaryIO | None = None,
    stdout: BinaryIO | None = None,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> str:
    """Run a program to its end. Return its output, unless that goes to `stdout`."""
    with subprocess.Popen(
        tethered(command, "TERM"),
        stdin=stdin or subprocess.DEVNULL,
        stdout=stdout or subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PATH": search_path(), **(env or {})},
        cwd=cwd,
        text=True,
        errors="replace",
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise LabError(f"{command[0]} did not finish within {seconds:.0f} s") from None
        finally:
            # Asked first: mmdebstrap has mounts and files of other user IDs to clean up.
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
    if process.returncode != 0:
        last_lines = "\n".join(errors.strip().splitlines()[-15:])
        raise LabError(f"{command[0]} failed with exit {process.returncode}:\n{last_lines}")
    return output or ""
