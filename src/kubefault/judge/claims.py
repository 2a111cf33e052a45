"""What an object's status claims about a node, and whether the node bears that out.

The node is the truth and the API is a witness: a pod reads Ready until its kubelet says otherwise.
"""

from collections.abc import Sequence

from kubefault.judge.conditions import ObjectIs
from kubefault.judge.following import name_of
from kubefault.judge.history import Json, Process
from kubefault.judge.jsonpath import find, parse
from kubefault.judge.selection import uid_on_node

_READY_COUNTS = {
    "Deployment": "readyReplicas",
    "ReplicaSet": "readyReplicas",
    "StatefulSet": "readyReplicas",
    "DaemonSet": "numberReady",
    "Job": "ready",
}
_READY_TARGETS = {
    "Endpoints": parse("subsets[*].addresses[*].targetRef.uid"),
    "EndpointSlice": parse("endpoints[?(@.conditions.ready==true)].targetRef.uid"),
}
_READY = parse('status.conditions[?(@.type=="Ready")].status')
_RUNNING = [
    parse(f"status.{statuses}[?(@.state.running)]")
    for statuses in ("initContainerStatuses", "containerStatuses")
]


def rests_on_a_node(condition: ObjectIs, item: Json) -> bool:
    if condition.field is None:
        return False
    if item["kind"] in _READY_TARGETS:
        return parse(condition.field)[0] in ("subsets", "endpoints")
    return item["kind"] in ("Pod", "Node", *_READY_COUNTS) and parse(condition.field)[0] == "status"


def is_given_up_on(node: Json) -> bool:
    """Then its status is the control plane's word, and needs no kubelet behind it."""
    return find(_READY, node) == ["Unknown"]


def denial(item: Json, pods: Sequence[Json], processes: Sequence[Process]) -> str:
    """Why the nodes' processes contradict the status of anything but a node, if they do."""
    kind, metadata, status = item["kind"], item["metadata"], item.get("status", {})
    if kind == "Pod":
        return _of_pod(item, processes)
    if kind in _READY_TARGETS:
        targets = find(_READY_TARGETS[kind], item)
        ready = _really_ready([p for p in pods if p["metadata"]["uid"] in targets], processes)
        claimed = len(set(targets))
    elif status.get("observedGeneration", metadata["generation"]) < metadata["generation"]:
        return f"the controller of {name_of(item)} has not seen its latest change"
    else:
        ready = _really_ready([pod for pod in pods if selects(item, pod)], processes)
        claimed = status.get(_READY_COUNTS[kind], 0)
    return f"only {ready} of its {claimed} ready pods run" if ready < claimed else ""


def _of_pod(pod: Json, processes: Sequence[Process]) -> str:
    uid = uid_on_node(pod)
    own = [p for p in processes if p.pod_uid == uid and not p.is_shim]
    running = [status for path in _RUNNING for status in find(path, pod)]
    for status in running:
        if not any(status["containerID"].endswith(f"//{p.container_id}") for p in own):
            return f"the container {status['name']} of {name_of(pod)} no longer runs"
    if running and not any(p.container_id and not p.container_name for p in own):
        return f"the sandbox of {name_of(pod)} no longer runs"
    return ""


def _really_ready(pods: Sequence[Json], processes: Sequence[Process]) -> int:
    return sum(find(_READY, pod) == ["True"] and not _of_pod(pod, processes) for pod in pods)


def selects(workload: Json, pod: Json) -> bool:
    """By the template's labels, which every selector has to match."""
    wanted = (
        workload["spec"]["selector"].get("matchLabels")
        or (workload["spec"]["template"]["metadata"]["labels"])
    )
    is_near = pod["metadata"]["namespace"] == workload["metadata"]["namespace"]
    return is_near and bool(wanted.items() <= pod["metadata"].get("labels", {}).items())
