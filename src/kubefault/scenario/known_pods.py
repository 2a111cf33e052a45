"""Which pods a scenario makes in the default namespace, as far as its text tells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kubefault.faults.shell import Shell
from kubefault.faults.storage import WriteFile
from kubefault.judge.history import Json
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.steps import (
    ApplyStep,
    BaseStep,
    CheckStep,
    FaultStep,
    KubectlStep,
    PodStep,
    TrafficStep,
    UndoStep,
    WaitStep,
)
from kubefault.setup.contents import Files, Packages, Provision

_INERT_KINDS = {
    "ClusterRole", "ClusterRoleBinding", "ConfigMap", "LimitRange", "Namespace", "NetworkPolicy",
    "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodDisruptionBudget", "PriorityClass",
    "ResourceQuota", "Role", "RoleBinding", "RuntimeClass", "Secret", "Service", "ServiceAccount",
    "StorageClass",
}  # fmt: skip
_INERT_VERBS = {"cordon", "delete", "describe", "drain", "get", "logs", "taint", "uncordon", "wait"}
_WORKLOAD_KINDS = {"DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet"}


@dataclass(frozen=True)
class Workload:
    """`pod` has the metadata of its pods, but the workload's own name."""

    kind: str
    pod: Json
    replicas: int


def may_bring_pods(setup: NodeSetup) -> bool:
    return any(isinstance(step, Files | Packages | Provision) for step in setup.steps)


def may_make_other_pods(step: BaseStep) -> bool:
    """Than those of `pods_of`. A kind of step that is not known here may."""
    match step:
        case ApplyStep():
            return any(item["kind"] not in _INERT_KINDS for item in step.apply)
        case KubectlStep():
            return step.kubectl[0] not in _INERT_VERBS
        case FaultStep(fault=fault):
            is_built_in = type(fault).__module__.startswith("kubefault.")
            return isinstance(fault, Shell | WriteFile) or not is_built_in
    return not isinstance(step, PodStep | TrafficStep | CheckStep | WaitStep | UndoStep)


def pods_of(steps: Sequence[BaseStep]) -> list[Json]:
    """With their metadata alone."""
    found = []
    for step in steps:
        if isinstance(step, PodStep):
            found += [{"name": name, "labels": {"app": step.pod.name}} for name in step.pod.names]
        elif isinstance(step, ApplyStep):
            found += [item["metadata"] for item in step.apply if item["kind"] == "Pod"]
    return [{"metadata": _as_the_api_has_it(metadata)} for metadata in found]


def workloads_of(steps: Sequence[BaseStep]) -> Iterator[Workload]:
    for item in (item for step in steps if isinstance(step, ApplyStep) for item in step.apply):
        match item:
            case {"kind": kind, "spec": {"template": {"metadata": {"labels": labels}}} as spec}:
                pod = {"metadata": _as_the_api_has_it(item["metadata"] | {"labels": labels})}
                if kind in _WORKLOAD_KINDS and isinstance(replicas := spec.get("replicas", 1), int):
                    yield Workload(kind, pod, replicas)


def _as_the_api_has_it(metadata: Json) -> Json:
    labels = metadata.get("labels")
    return {
        "name": metadata["name"],
        "namespace": metadata.get("namespace") or "default",
        "labels": labels if isinstance(labels, dict) else {},
    }
