"""python-vagrant, with what it lacks: a deadline on every call, and Vagrant's reason in errors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import vagrant

from kubefault.host import programs
from kubefault.host.bundled import LAB
from kubefault.providers.base import Command

_SECONDS = {"up": 3600, "snapshot": 900}
_OTHER_SECONDS = 300
_VIRSH_EACH = Path(__file__).with_name("virsh-each.sh")


class Driver(vagrant.Vagrant):
    """The machines that lab/Vagrantfile describes under `settings`, with their state in `state`."""

    def __init__(self, state: Path, settings: Mapping[str, str]) -> None:
        super().__init__(root=LAB)
        self.state = state
        self._is_libvirt = settings["VAGRANT_DEFAULT_PROVIDER"] == "libvirt"
        self._variables = {
            **settings,
            "KUBEFAULT_PREFIX": f"kubefault-{state.name}",
            "VAGRANT_CWD": str(LAB),
            "VAGRANT_DOTFILE_PATH": str(state),
            "VAGRANT_CHECKPOINT_DISABLE": "1",
        }

    @property
    def power_off(self) -> Command:
        """Complete in itself, so that it can be stored and run by another process."""
        # vagrant-libvirt's halt is never forced, and passes over a guest whose lease has lapsed.
        return self._virsh("destroy") if self._is_libvirt else self._command("halt", "--force")

    def snapshot_save(self, name: str) -> None:
        """Vagrant saves one machine after another. Under libvirt, they can all be stopped first."""
        if self._is_libvirt:
            programs.run(*self._virsh("suspend"), name="virsh suspend")
        self._call_vagrant_command(["snapshot", "save", "--force", name])

    def snapshot_restore(self, name: str) -> None:
        super().snapshot_restore(name)
        if self._is_libvirt:
            programs.run(*self._virsh("resume"), name="virsh resume")

    def holders_of(self, snapshot: str) -> int:
        """How many of the machines have the snapshot."""
        return self._run_vagrant_command(["snapshot", "list"]).split().count(snapshot)

    def _virsh(self, action: str) -> Command:
        return ["sh", str(_VIRSH_EACH), action, str(self.state)]

    def _command(self, *arguments: str) -> Command:
        variables = (f"{name}={value}" for name, value in self._variables.items())
        return ["env", *variables, programs.find("vagrant"), *arguments]

    def _run_vagrant_command(self, args: Sequence[str | None]) -> str:
        arguments = list(filter(None, args))
        return programs.run(
            *self._command(*arguments),
            seconds=_SECONDS.get(arguments[0], _OTHER_SECONDS),
            name=f"`vagrant {' '.join(arguments)}`",
        )

    def _call_vagrant_command(self, args: Sequence[str | None]) -> None:
        self._run_vagrant_command(args)
