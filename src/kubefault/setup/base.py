"""A set-up step is a script and its inputs. The lab runs it once, and an export carries it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from pydantic import ConfigDict, RootModel

from kubefault.distros import Distro
from kubefault.guests.systems import Guest
from kubefault.host.bundled import PROVISIONING
from kubefault.node.node import Node
from kubefault.runtimes import Runtime
from kubefault.schema import merged

RESTART_SCRIPT = Path(__file__).with_name("restart.sh")

T = TypeVar("T")
Inputs = Mapping[str, Path | bytes]


@dataclass(frozen=True)
class Parts:
    guest: Guest
    distro: Distro
    runtime: Runtime

    @property
    def capabilities(self) -> frozenset[str]:
        return self.distro.capabilities | self.runtime.capabilities

    @property
    def library(self) -> str:
        """What goes before each step's script."""
        shared = [
            PROVISIONING / "lib" / name for name in ("common.sh", "downloads.sh", "health.sh")
        ]
        files = [*shared, self.distro.library, Path(__file__).with_name("library.sh")]
        return "\n".join(["set -eo pipefail", self.runtime.library, *map(Path.read_text, files)])


class UsersFiles(Protocol):
    """Those that a `lab:` names, relative to the file in which it stands."""

    def path(self, name: Any) -> Any: ...

    def text(self, name: str) -> str: ...

    def documents(self, text_or_name: str) -> list[Any]: ...


class SetupStep(RootModel[T], Generic[T]):
    """`root` is what stands after `key` in a `lab:`. The script finds its inputs in $INPUTS."""

    model_config = ConfigDict(frozen=True)

    key: ClassVar[str]
    # A capability of the distro or the runtime.
    needs: ClassVar[str] = ""
    # It runs on the bare guest, and so do the steps before it. Others run on the Ready cluster.
    precedes_install: ClassVar[bool] = False
    # An export takes its inputs along.
    is_portable: ClassVar[bool] = True
    # It is slow, and labs that differ only in later steps start from a snapshot after it.
    is_worth_a_snapshot: ClassVar[bool] = False

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        """The value as the user wrote it, with no relative path left in it."""
        return value

    @property
    def script(self) -> str:
        return Path(__file__).with_name(f"{self.key.replace('_', '-')}.sh").read_text()

    @property
    def changes_nothing(self) -> bool:
        return not self.root

    def is_moot_on(self, parts: Parts) -> bool:
        """Such a lab is that way already."""
        return False

    def unmet_need(self, parts: Parts) -> str:
        return "" if self.needs in parts.capabilities else self.needs

    @property
    def summary(self) -> Any:
        """For reports, so with no path of the host in it."""
        return self.model_dump(mode="json")

    @property
    def caveats(self) -> list[str]:
        """What a reader of a report must know about it."""
        return []

    def environment(self) -> dict[str, str]:
        return {}

    def inputs(self) -> Inputs:
        return {}

    def supplies(self, parts: Parts, node: Node) -> Inputs:
        """For a guest with no network: what the script would otherwise fetch."""
        return {}

    def replaces(self, parts: Parts) -> list[str]:
        """The components of the node that it puts others in the place of."""
        return []

    def after(self, project: Self) -> Self:
        """A scenario adds to its project's lists and mappings, and replaces anything else."""
        own, shared = self.root, project.root
        both = [*shared, *own] if isinstance(own, list) and isinstance(shared, list) else None
        return self.model_copy(update={"root": both or merged(shared, own)})
