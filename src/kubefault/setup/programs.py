"""Other programs than those that the guest ships."""

from pathlib import Path
from typing import Any

from kubefault.host.digests import file_sha256
from kubefault.node.node import Node
from kubefault.node.programs import PROGRAMS_SCRIPT
from kubefault.setup.base import Inputs, Parts, SetupStep
from kubefault.setup.contents import debs_for

# The default comes first.
OCI_RUNTIMES = ("runc", "crun")


class RuntimeRelease(SetupStep[str]):
    key = "runtime"
    precedes_install = True

    def environment(self) -> dict[str, str]:
        return {"VERSION": self.root}

    def supplies(self, parts: Parts, node: Node) -> Inputs:
        return {"programs": parts.runtime.programs(self.root)}

    def replaces(self, parts: Parts) -> list[str]:
        return [parts.runtime.name]


class OciRuntime(SetupStep[str]):
    key = "oci_runtime"

    @property
    def changes_nothing(self) -> bool:
        return self.root == OCI_RUNTIMES[0]

    def environment(self) -> dict[str, str]:
        return {"PROGRAM": self.root}

    def supplies(self, parts: Parts, node: Node) -> Inputs:
        return debs_for([self.root], parts, node)

    def replaces(self, parts: Parts) -> list[str]:
        return [OCI_RUNTIMES[0]]


class OwnBinaries(SetupStep[dict[str, Path]]):
    """By component. They differ from commit to commit, so a run keeps their checksums alone."""

    key = "binaries"
    is_portable = False

    @property
    def script(self) -> str:
        return PROGRAMS_SCRIPT.read_text() + super().script

    @property
    def summary(self) -> Any:
        return {component: file_sha256(path) for component, path in self.root.items()}

    def inputs(self) -> Inputs:
        return self.root

    def replaces(self, parts: Parts) -> list[str]:
        return list(self.root)
