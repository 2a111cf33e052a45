"""Faults that are an administrator's request to the API."""

from pathlib import Path

from pydantic import Field

from kubefault.faults.base import Fault, Target
from kubefault.judge.selection import Pods


class _PodRemoval(Fault):
    script = Path(__file__).with_name("remove-pod.sh")
    runs_on_first_node = True

    pod: Pods = Field(description="The pod.")
    grace_period: int | None = Field(
        None, ge=0, description="In seconds, in place of its own. 0 is a forced deletion."
    )

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"NAMESPACE": self.pod.namespace, "HOW": self.name}


class DeletePod(_PodRemoval):
    """Delete a pod, and go on at once. Proof: the API has it as Terminating, or not at all."""

    name = "delete-pod"


class Evict(_PodRemoval):
    """Evict a pod through the API, which a disruption budget may refuse. Proof: as for deletion."""

    name = "evict"


class Drain(Fault):
    """Cordon the step's node and evict its pods, as `kubectl drain` does. Proof: the cordon."""

    name = "drain"
    script = Path(__file__).with_name("drain.sh")
    seconds = 300
    runs_on_first_node = True

    wait: bool = Field(True, description="If false, go on without waiting for the pods to go.")

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"DRAINED": target.node}
