"""No VM outlives the process that started it, even if that is killed outright."""

import subprocess

from kubefault.providers.base import Command

# The pipe closes when we die. Vagrant refuses while an earlier command of ours is still dying.
_WATCHER = 'read -r _ && exit; for _ in 1 2 3 4 5; do "$@" && exit; sleep 2; done'


class Tether:
    """Runs `command` when this process ends, unless the tether is cut first."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self._watcher = subprocess.Popen(
            ["sh", "-c", _WATCHER, "kubefault-tether", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def cut(self) -> None:
        if self._watcher.returncode is None:
            self._watcher.communicate(b"\n", timeout=10)
