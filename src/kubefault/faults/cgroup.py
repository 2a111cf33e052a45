"""Faults that act on the cgroup v2 hierarchy."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kubefault.faults.base import Fault
from kubefault.judge.selection import Pods
from kubefault.schema import Seconds, matching, problem


class RemoveController(Fault):
    """Take a controller from everything below a cgroup. Proof: its `cgroup.subtree_control`."""

    name = "remove-controller"
    script = Path(__file__).with_name("remove-controller.sh")

    controller: Annotated[str, matching(r"[a-z_]+", "a controller's name")] = Field(
        "cpuset", description="Any cgroup v2 controller."
    )
    level: Literal["root", "kubepods", "burstable", "besteffort", "pod"] = Field(
        description="The cgroup that stops handing the controller down."
    )
    pod: Pods | None = Field(None, description="The pod, for `level: pod`.")
    mode: Literal["once", "held", "flapping"] = Field(
        "held", description="systemd and the kubelet put it back; `held` removes it again at once."
    )
    period: Seconds = Field(
        5, ge=1, description="When flapping, the length of each absence and return."
    )

    @model_validator(mode="after")
    def _names_its_pod(self) -> Self:
        if self.level == "pod" and self.pod is None:
            raise problem("`level: pod` needs `pod`", "level")
        return self
