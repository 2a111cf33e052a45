"""A row of `cases.yaml` as the state of a cluster, second by second. The fault follows second 0."""

import hashlib
from dataclasses import dataclass
from itertools import count
from uuid import UUID

from kubefault.schema import merged

# Enough for a lease to be renewed after the window.
_QUIET_MOMENTS = 2
_STANDING = ("running", "left_by", "down", "sent", "trap")
KINDS = {
    kind.lower(): kind
    for kind in (
        *("Pod", "Node", "Deployment", "Event", "StatefulSet", "DaemonSet", "ReplicaSet", "Job"),
        *("PersistentVolumeClaim", "PersistentVolume", "Widget"),
    )
}
_READY = {"conditions": [{"type": "Ready", "status": "True"}]}


@dataclass(frozen=True)
class Moment:
    objects: list[dict]
    changes: list[tuple[str, dict]]
    """As a watch tells of them."""
    processes: str
    logged: list[str]
    left_by: list[str]
    down: list[str]
    started: list[str]
    printed: dict[str, list[str]]
    mounts: list[str]
    staged: list[str]
    files: dict[str, str | None]
    units: dict[str, str | None]
    metrics: dict[str, str]
    sent: str | None
    """That second's requests, if there is a client."""
    trap: str | None


def nodes_of(case):
    return [f"node{number}" for number in range(1, case.get("nodes", 1) + 1)]


def moments_of(case, node="node1"):
    stated = [case.get("before", {}), *case.get("after", [{}])]
    if node != "node1":
        stated = [given.get(node, {}) for given in stated]
    standing, objects, versions, untold, moments = {}, {}, count(1), [], []
    kept = {"mounts": [], "staged": [], "files": {}, "units": {"kubelet": "active"}, "metrics": {}}
    for given in [*stated, *[case.get("later", {})] * _QUIET_MOMENTS]:
        standing |= {key: given[key] for key in _STANDING if key in given}
        for changed in (given.get("briefly", {}), {k: v for k, v in given.items() if "/" in k}):
            for name, change in changed.items():
                untold += _apply(objects, name, change, versions)
        down, changes = standing.get("down", []), []
        if "api" not in down:
            changes, untold = untold, []
        pods = [item["id"] for item in objects.values() if item["kind"] == "Pod"]
        processes = _processes(standing.get("running", pods))
        logged, left_by = given.get("logged", []), list(map(uid_of, standing.get("left_by", [])))
        kept = merged(kept, {key: given[key] for key in kept if key in given})
        more = {"started": given.get("started", []), "printed": given.get("printed", {}), **kept}
        more |= {key: standing.get(key) for key in ("sent", "trap")}
        moments.append(
            Moment([*objects.values()], changes, processes, logged, left_by, down, **more)
        )
    return moments, len(stated) - 1


def requests_of(at, moment):
    """When each was sent, and why it failed. The last is sent on the second."""
    marks = "" if "client" in moment.down else moment.sent or ""
    return [(at - 1 + n / len(marks), "refused" * (m == "x")) for n, m in enumerate(marks, 1)]


def uid_of(identity):
    return str(UUID(hashlib.sha256(identity.encode()).hexdigest()[:32]))


def _apply(objects, name, change, versions):
    def stamped(item):
        return merged(item, {"metadata": {"resourceVersion": str(next(versions))}})

    news = []
    if name in objects and (change is None or "id" in change):
        news.append(("DELETED", stamped(objects.pop(name))))
    if change is not None:
        base = objects.get(name) or _new(*name.split("/"), change.get("id"))
        kind = "MODIFIED" if name in objects else "ADDED"
        objects[name] = stamped(_without_nulls(merged(base, change)))
        news.append((kind, objects[name]))
    return news


def _without_nulls(data):
    if not isinstance(data, dict):
        return data
    return {key: _without_nulls(value) for key, value in data.items() if value is not None}


def _new(kind, name, identity):
    identity = identity or name
    metadata = {"name": name, "uid": uid_of(identity), "labels": {"app": "web"}, "generation": 1}
    main = {"name": "main", "ready": True, "restartCount": 0, "state": {"running": {}}}
    main["containerID"] = f"containerd://{_container_id(identity, 'main', 0)}"
    address = {"type": "InternalIP", "address": f"{name}.invalid"}
    parts = {
        "pod": {
            "spec": {"containers": [{"name": "main"}], "nodeName": "node1"},
            "status": {"phase": "Running", "containerStatuses": [main], **_READY},
        },
        "node": {"status": _READY | {"addresses": [address]}},
        "deployment": {
            "spec": {"selector": {"matchLabels": {"app": "web"}}},
            "status": {"observedGeneration": 1, "readyReplicas": 1},
        },
        "event": {"involvedObject": {"kind": "Pod", "namespace": "default", "name": "web"}},
    }
    parts |= dict.fromkeys(["statefulset", "daemonset", "replicaset", "job"], parts["deployment"])
    metadata |= {} if kind in ("node", "persistentvolume") else {"namespace": "default"}
    return {"id": identity, "kind": KINDS[kind], "metadata": metadata, **parts.get(kind, {})}


def _container_id(identity, container, copy):
    return hashlib.sha256(f"{identity} {container} {copy}".encode()).hexdigest()


def _processes(running):
    """As `record/processes.pl` prints them. `web'` is the pod `web` in new containers, and `web?`
    is `web` without its mounts."""
    lines = []
    for pod in running:
        identity, copy = pod.rstrip("'?"), pod.count("'")
        for name in ("", "main"):
            container = _container_id(identity, name, copy)
            cgroup = f"0::/kubepods/pod{uid_of(identity)}/{container}"
            first = int(container[:5], 16)
            shown = "" if "?" in pod else name
            for pid in (first, first + 1):
                lines.append(f"process\t{cgroup}\t{shown}\t{pid} (sh) S {'1 ' * 18}{pid} 0\tsh\n")
    return "".join(lines)
