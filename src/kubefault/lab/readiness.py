"""A cluster is worth a snapshot once a pod has lived and died on each node, and left nothing."""

import time
from collections.abc import Callable

from kubefault.errors import LabError
from kubefault.judge.history import Json
from kubefault.lab.cluster import Cluster
from kubefault.lab.evidence import showing_logs_on_error
from kubefault.lab.pods import pod_manifest
from kubefault.record.api import PODS, ApiError

_STAGE_SECONDS = 300


def wait_until_ready(cluster: Cluster) -> None:
    api = cluster.api
    probes = {f"kubefault-probe-{name}": node for name, node in cluster.nodes.items()}

    def create_probes() -> str:
        for probe, node in probes.items():
            api.apply(pod_manifest(probe, "exec sleep 9999", node.name))
        return ""

    def unready_pods() -> str:
        pods = api.get(PODS.path())["items"]
        return "; ".join(filter(None, map(_why_unready, pods)))

    def probe_remains() -> str:
        names = {pod["metadata"]["name"] for pod in api.get(PODS.path())["items"]}
        return " ".join(names.intersection(probes)) or "".join(
            node.must(f'find "$KUBELET_ROOT/pods" -maxdepth 1 -name {uids[probe]}')
            for probe, node in probes.items()
        )

    with showing_logs_on_error(cluster.node()):
        _until_nothing("the API server to accept a pod", create_probes)
        _until_nothing("every pod to be Ready", unready_pods)
        uids = {probe: api.get(PODS.path("default", probe))["metadata"]["uid"] for probe in probes}
        for probe in probes:
            api.delete(PODS.path("default", probe))
        _until_nothing("a deleted pod to go", probe_remains)


def wait_for_api_server(cluster: Cluster) -> None:
    def obstacle() -> str:
        cluster.api.ensure_ready()
        return ""

    _until_nothing("the API server to be ready", obstacle)


def _why_unready(pod: Json) -> str:
    conditions = pod["status"].get("conditions", [])
    if any(c["type"] == "Ready" and c["status"] == "True" for c in conditions):
        return ""
    reasons = [c["message"] for c in conditions if "message" in c] or [pod["status"]["phase"]]
    return f"{pod['metadata']['name']}: {reasons[0]}"


def _until_nothing(awaited: str, obstacle: Callable[[], str]) -> None:
    deadline = time.monotonic() + _STAGE_SECONDS
    while True:
        try:
            seen = obstacle()
        except ApiError as error:
            seen = str(error)
        if not seen:
            return
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {awaited} after {_STAGE_SECONDS} s: {seen}")
        time.sleep(1)
