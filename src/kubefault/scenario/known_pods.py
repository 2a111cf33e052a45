"""Which pods a scenario makes in the default namespace, as far as its text tells."""

from collections.abc import Sequence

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


def _as_the_api_has_it(metadata: Json) -> Json:
    labels = metadata.get("labels")
    return {
        "name": metadata["name"],
        "namespace": metadata.get("namespace") or "default",
        "labels": labels if isinstance(labels, dict) else {},
    }
