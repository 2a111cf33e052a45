"""Whether an object is ready. For a workload, that is when `kubectl rollout status` would end."""

from kubefault.judge.following import name_of
from kubefault.judge.history import FieldType, Json
from kubefault.judge.manners import Manner
from kubefault.judge.readings import Account

# The truth, a word for it that is the same in every run, and the rest of a sentence.
_Standing = tuple[bool | None, str, str]

_DAEMON_COUNTS = ("numberReady", "updatedNumberScheduled", "numberAvailable")
_REPLICA_COUNTS = ("readyReplicas", "updatedReplicas", "availableReplicas")


class ReadinessReader:
    """In the place of a `FieldReader`. See also `perl/rollouts.pl` of the export."""

    type: FieldType | None = None
    lacks_type = False

    def account(self, item: Json) -> Account:
        truth, word, rest = _standing(item)
        manner = Manner("ready", "value", item["kind"].lower(), value=word)
        return truth, f"{name_of(item)} {rest}", (manner,)


def _standing(item: Json) -> _Standing:
    kind, metadata, status = item["kind"], item["metadata"], item.get("status") or {}
    is_workload = kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")
    generation = metadata.get("generation", 0)
    if "deletionTimestamp" in metadata:
        return False, "terminating", "is Terminating"
    if (
        kind != "Pod"
        and status.get("observedGeneration", generation * (not is_workload)) < generation
    ):
        return False, "unobserved", "has a change that its controller has not seen"
    if is_workload:
        return _of_workload(kind, item["spec"], status)
    wanted = "Complete" if kind == "Job" else "Ready"
    for condition in status.get("conditions") or []:
        if condition.get("type") == wanted:
            if condition.get("status") == "True":
                return True, "ready", f"is {wanted}"
            why = condition.get("message") or condition.get("reason")
            return False, "not ready", f"is not {wanted}" + f": {why}" * bool(why)
    if kind in ("Pod", "Node", "Job"):
        return False, "not ready", f"is not {wanted}"
    return None, "", "has no Ready condition"


def _of_workload(kind: str, spec: Json, status: Json) -> _Standing:
    is_daemon = kind == "DaemonSet"
    wanted = status.get("desiredNumberScheduled", 0) if is_daemon else spec.get("replicas", 1)
    counts = _DAEMON_COUNTS if is_daemon else _REPLICA_COUNTS
    ready, updated, available = (status.get(count, 0) for count in counts)
    strategy = spec.get("updateStrategy", {})
    has_updates = kind != "ReplicaSet" and strategy.get("type") != "OnDelete"
    held_back = strategy.get("rollingUpdate", {}).get("partition", 0)

    def has(count: int, how: str) -> str:
        return f"has {count} of {wanted} {'pods' if is_daemon else 'replicas'} {how}"

    if ready < wanted:
        return False, "not ready", has(ready, "ready")
    if has_updates and updated < wanted - held_back:
        return False, "not updated", has(updated, "updated")
    if kind == "Deployment" and (old := status.get("replicas", 0) - updated) > 0:
        return False, "not updated", f"still has {old} old replica{'s' * (old > 1)}"
    if kind != "StatefulSet" and available < (updated if kind == "Deployment" else wanted):
        return False, "not available", has(available, "available")
    return True, "ready", has(ready, "ready")
