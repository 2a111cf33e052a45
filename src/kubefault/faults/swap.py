"""Another kubelet or runtime, on a node that is not drained."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from kubefault.faults.base import Fault, Target
from kubefault.faults.paths import NodePath, resolved
from kubefault.guests.kubelets import kubelet_for
from kubefault.node.node import Node
from kubefault.node.programs import PROGRAMS_SCRIPT, Component
from kubefault.runtimes import known_runtimes
from kubefault.runtimes.containerd import RELEASE_SCRIPT
from kubefault.schema import Text, matching, problem


class SwapBinary(Fault):
    """Put another program in place, and restart its unit. Proof: the path leads to that file."""

    name = "swap-binary"
    script = Path(__file__).with_name("swap-binary.sh")
    helpers = (PROGRAMS_SCRIPT, RELEASE_SCRIPT)
    seconds = 600

    component: Component = Field(description="Which.")
    version: Annotated[Text, matching(r"\d+\.\d+(\.\d+)?", "a release, such as 1.31.4")] | None = (
        Field(None, description="A release of the kubelet, or of containerd with its shim.")
    )
    file: NodePath | None = Field(None, description="Or a program that is on the node.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.version is None) == (self.file is None):
            raise problem("swap-binary takes either `version` or `file`")
        if self.version and self.component not in ("kubelet", *known_runtimes()):
            raise problem(f"{self.component} has no `version` of its own; give it a `file`")
        if self.component == "kubelet" and self.version and self.version.count(".") < 2:
            raise problem(f"{self.version!r} is not a release, such as 1.31.4", "version")
        return self

    def uploads(self, node: Node) -> dict[str, Path]:
        if not self.version:
            return {}
        architecture = node.must("dpkg --print-architecture").strip()
        if self.component == "kubelet":
            return {"program": kubelet_for(self.version, architecture)}
        runtime = known_runtimes()[self.component]
        folder = runtime.programs(self.version, architecture)
        return {"program": folder / runtime.layout.process, "shim": folder / runtime.layout.shim}

    def replaces(self) -> list[str]:
        return [self.component]

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"FILE": resolved(self.file, target)}
