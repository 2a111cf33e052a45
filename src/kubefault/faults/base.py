"""A fault is shell: scripts whose parameters arrive in the environment."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from kubefault.errors import InvalidInput
from kubefault.judge.paths import PodPath
from kubefault.judge.selection import Selection
from kubefault.node.layout import Layout
from kubefault.node.node import Node
from kubefault.schema import Model, as_text

Phase = Literal["prepare", "inject", "landed", "witness", "undo"]
KillMode = Literal["process", "control-group", "mixed", "none"]

_PHASES: tuple[Phase, ...] = ("prepare", "inject", "landed", "witness", "undo")
_QUESTIONS = ("landed", "witness")
LIBRARY = Path(__file__).with_name("library.sh")


def _no_pods(path: PodPath) -> str:
    raise InvalidInput(f"{path} cannot be found without a cluster")


@dataclass(frozen=True)
class Target:
    """What a fault may ask about the node that it is aimed at."""

    layout: Layout
    pod_uid: Callable[[Selection], str]
    pod_path: Callable[[PodPath], str] = _no_pods
    node: str = "node1"


class Fault(Model):
    """The fields are the parameters. `script` is a bash file with a function for each phase.

    `inject` breaks the node, and `landed` exits 0 if it is broken and 1 if not. The others are
    optional: `prepare` notes how things stand, `undo` makes this a fault that lasts, and `witness`
    looks for the proof that only a later step can bring about.
    """

    name: ClassVar[str]
    script: ClassVar[Path]
    helpers: ClassVar[tuple[Path, ...]] = ()
    seconds: ClassVar[float] = 180
    # `inject` and `undo` take the node down, and the lab waits for it to be back.
    reboots: ClassVar[bool] = False
    moves_clock: ClassVar[bool] = False
    # It needs kubectl, or an add-on, whichever node its step names.
    runs_on_first_node: ClassVar[bool] = False

    @property
    def own_process(self) -> str | None:
        """The process that it strikes, if a trap can tell which that is."""
        return None

    @property
    def why_it_needs_a_trap(self) -> str:
        return ""

    def uploads(self, node: Node) -> dict[str, Path]:
        """Files of the host, by the names that they get in $STATE."""
        return {}

    def replaces(self) -> list[str]:
        """The components of the node that it puts others in the place of."""
        return []

    def scripts(self) -> dict[Phase, str]:
        text = "\n".join(path.read_text() for path in (LIBRARY, *self.helpers, self.script))
        return {
            phase: strict_unless_question(phase, f"{text}\n{phase}\n")
            for phase in _PHASES
            if re.search(rf"^{phase}\(\)", text, re.MULTILINE)
        }

    def environment(self, target: Target) -> dict[str, str]:
        """Each parameter in upper case. A unit's role becomes its name, and a pod its UID."""
        variables = {}
        for name, value in self:
            if isinstance(value, Selection):
                variables[f"{name.upper()}_UID"] = target.pod_uid(value)
            elif isinstance(value, PodPath):
                variables[name.upper()] = target.pod_path(value)
            elif name == "unit":
                variables["UNIT"] = target.layout.unit(value)
            else:
                words = value if isinstance(value, list) else [] if value is None else [value]
                variables[name.upper()] = " ".join(map(as_text, words))
        return variables


def strict_unless_question(phase: Phase, script: str) -> str:
    """An action stops at its first error. A question answers with its last command."""
    return script if phase in _QUESTIONS else f"set -e\n{script}"
