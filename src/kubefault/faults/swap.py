"""Another kubelet or runtime, on a node that is not drained."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kubefault.distros.base import PROGRAMS_SCRIPT
from kubefault.faults.base import Fault, Target
from kubefault.faults.paths import NodePath, resolved
from kubefault.guests.conda import kubernetes_binaries
from kubefault.schema import Text, matching, problem


class SwapBinary(Fault):
    """Put another program in place, and restart its unit. Proof: the path leads to that file."""

    name = "swap-binary"
    script = Path(__file__).with_name("swap-binary.sh")
    helpers = (PROGRAMS_SCRIPT,)
    seconds = 600

    component: Literal["kubelet", "containerd", "shim", "runc"] = Field(description="Which.")
    version: Annotated[Text, matching(r"\d+\.\d+\.\d+", "a release, such as 1.31.4")] | None = (
        Field(None, description="A release of the kubelet, from conda-forge.")
    )
    file: NodePath | None = Field(None, description="Or a program that is on the node.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.version is None) == (self.file is None):
            raise problem("swap-binary takes either `version` or `file`")
        if self.version and self.component != "kubelet":
            raise problem(f"`version` is for the kubelet; give {self.component} a `file`")
        return self

    def uploads(self) -> dict[str, Path]:
        return {"program": kubernetes_binaries(self.version) / "kubelet"} if self.version else {}

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"FILE": resolved(self.file or "", target.layout)}
