"""The lab's set-up steps as lines of a script. `shell/setup.sh` has what they call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kubefault.guests.systems import Guest
from kubefault.host.digests import digest
from kubefault.judge.history import SetupRan
from kubefault.lab.setting_up import record_of
from kubefault.report.export.bash import code, command, fed
from kubefault.report.export.inputs import StepInputs
from kubefault.report.export.stock import StockLab
from kubefault.setup import SETUP_STEPS
from kubefault.setup.base import RESTART_SCRIPT, Parts
from kubefault.setup.contents import Files, Images, Provision
from kubefault.setup.programs import OwnBinaries, RuntimeRelease

# The others that come before the install only do so to be there for these.
_ONLY_AT_THE_INSTALL = {s.key for s in SETUP_STEPS if s.precedes_install} - {RuntimeRelease.key}
# Their settings name the user's files, and do not hold them.
_OF_FILES = (Files, Images, Provision, OwnBinaries)


@dataclass(frozen=True)
class SetupText:
    """The bodies of `set_up`, `set_up_node` and `unpack_setup`, and what a reader must be told."""

    lines: list[str]
    steps: list[str]
    files: list[str]
    archives: list[str]
    left_out: Sequence[str] = ()

    @property
    def uses(self) -> list[str]:
        """`files` would keep any function that a user's text happens to name."""
        return [*self.lines, *self.steps, *["keep"] * bool(self.files)]


class Setup:
    def __init__(self, stock: StockLab, inputs: Mapping[str, StepInputs]) -> None:
        self._stock, self._inputs = stock, dict(inputs)
        self._library = stock.began.setup_library
        self._steps = stock.began.setup or []
        if stock.began.setup is None:
            self._library = Parts(Guest(), stock.distro, stock.runtime).library
            self._steps = list(self._from_settings())

    def on_a_live_node(self) -> SetupText:
        steps = [step for step in self._steps if not self._obstacle(step)]
        left_out = [self._obstacle(step) for step in self._steps if step not in steps]
        archives = self._archives(steps)
        lines = [command("say", what) for what in left_out]
        for argument in self._stock.settings.get("kernel_args", []):
            lines.append(command("on_each_node", "needs_kernel_argument", argument))
        if not steps:
            return SetupText(lines, [], [], [], left_out)
        lines += [command("needs_beside", archive) for archive in archives]
        lines += ["unpack_setup", "on_each_node set_up_node", "await_ready_nodes"]
        calls = [
            command("there", "put", code("$SET_UP/begun"), 644),
            *map(self._call_if_needed, steps),
            "restart_what_has_changed",
        ]
        files = [*self._files(steps), _kept("restart.sh", RESTART_SCRIPT.read_text())]
        return SetupText(lines, calls, files, archives, left_out)

    def before_the_install(self) -> SetupText:
        steps = [s for s in self._steps if s.precedes_install and not self._is_fixed(s)]
        # As in the lab: nothing has been started yet, so nothing needs a restart.
        lines = ["unpack_setup", "set_up_node", command("rm", "-rf", code("$SET_UP/inputs"))]
        calls = list(map(self._call, steps))
        return SetupText(lines * bool(steps), calls, list(self._files(steps)), self.archives)

    @property
    def archives(self) -> list[str]:
        """Those that go beside the scripts."""
        return self._archives(self._steps)

    def write_archives(self, folder: Path) -> None:
        for archive in map(folder.joinpath, self.archives):
            archive.parent.mkdir(exist_ok=True)
            self._inputs[archive.stem].write(archive)

    def _from_settings(self) -> Iterator[SetupRan]:
        """A run that did not record its steps gets today's."""
        for kind in (kind for kind in SETUP_STEPS if kind.key in self._stock.settings):
            if kind in _OF_FILES:
                yield SetupRan(
                    key=kind.key, precedes_install=False, script="", environment={}, inputs=None,
                    is_portable=False,
                )  # fmt: skip
            elif not (step := kind(self._stock.settings[kind.key])).changes_nothing:
                texts = {n: c.decode() for n, c in step.inputs().items() if isinstance(c, bytes)}
                self._inputs[kind.key] = StepInputs.of_texts(texts)
                yield record_of(step, precedes_install=step.precedes_install)

    def _obstacle(self, step: SetupRan) -> str:
        """Why a live node cannot be given it, if it cannot."""
        setting = self._stock.settings.get(step.key)
        if step.key == OwnBinaries.key:
            builds = ", ".join(f"{name} (sha256 {sum_})" for name, sum_ in (setting or {}).items())
            why = f"the bug was seen with builds of {builds}, which the run did not keep"
        elif not step.is_portable:
            why = "the run did not keep its files"
        elif step.key in _ONLY_AT_THE_INSTALL:
            why = "it acts as the cluster is installed. The Vagrantfile applies it"
        elif self._is_fixed(step):
            why = (
                f"{self._stock.public_distro.name} brings its own {self._stock.runtime.name}, "
                f"and the bug was seen with {self._stock.began.lab['runtime']}"
            )
        else:
            return ""
        return f"This script cannot apply the lab's `{step.key}`: {why}."

    def _is_fixed(self, step: SetupRan) -> bool:
        fixed = self._stock.public_distro.fixed_components
        return step.key == RuntimeRelease.key and self._stock.runtime.name in fixed

    def _call_if_needed(self, step: SetupRan) -> str:
        if step.key != RuntimeRelease.key:
            return self._call(step)
        return f"{command('has_runtime', step.environment['VERSION'])} || {self._call(step)}"

    def _call(self, step: SetupRan) -> str:
        variables = [f"{name}={value}" for name, value in step.environment.items()]
        mark = digest([step.script, *variables, *self._checksums[step.key]])
        return command("setup_step", step.key, mark, *variables)

    @cached_property
    def _checksums(self) -> dict[str, list[str]]:
        return {step.key: list(self._inputs_of(step).checksums()) for step in self._steps}

    def _inputs_of(self, step: SetupRan) -> StepInputs:
        return self._inputs[step.key] if step.inputs and step.is_portable else StepInputs()

    def _archives(self, steps: list[SetupRan]) -> list[str]:
        return [f"inputs/{s.key}.tar" for s in steps if not self._inputs_of(s).fits_in_a_script]

    def _files(self, steps: list[SetupRan]) -> Iterator[str]:
        yield _kept("library.sh", self._library)
        for step in steps:
            yield _kept(f"{step.key}.sh", step.script)
            if (inputs := self._inputs_of(step)).fits_in_a_script:
                folders = ["", *(f"/{m.name}" for m in inputs.members if m.text is None)]
                paths = [f"{code('$WORK')}/setup/{step.key}{folder}" for folder in folders]
                yield command("mkdir", "-p", *paths)
                for member in inputs.members:
                    if member.text is not None:
                        yield _kept(f"{step.key}/{member.name}", member.text, member.stored.mode)


def _kept(name: str, text: str, mode: int = 0o644) -> str:
    return fed(command("keep", name, f"{mode:o}"), text)
