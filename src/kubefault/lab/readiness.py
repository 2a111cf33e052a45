"""A cluster is worth a snapshot once a pod has lived and died on each node, and left nothing."""

import time
from collections.abc import Callable

from kubefault.errors import LabError
from kubefault.faults.base import LIBRARY
from kubefault.faults.process import FINDING_SCRIPT
from kubefault.host.bundled import PROVISIONING
from kubefault.judge.history import Json
from kubefault.lab.cluster import Cluster
from kubefault.lab.evidence import showing_logs_on_error
from kubefault.lab.pods import pod_manifest
from kubefault.node.node import Node
from kubefault.record.api import PODS, ApiError

_STAGE_SECONDS = 300
_HEALTH = PROVISIONING / "lib/health.sh"
_LOOK_SECONDS = 10
_SANDBOXES = LIBRARY.read_text() + FINDING_SCRIPT.read_text()


class _CrashWatch:
    """Raises once a component is in a crash loop, for which there is no point in waiting."""

    def __init__(self, cluster: Cluster) -> None:
        self._nodes = cluster.nodes.values()
        self._since = self._looked = time.time()

    def __call__(self) -> None:
        if time.time() - self._looked < _LOOK_SECONDS:
            return
        for node in self._nodes:
            if (found := node.run(f"{_HEALTH.read_text()}crash_loop {self._since:.0f}")).ok:
                what, *words = found.stdout.splitlines()
                raise LabError("\n".join([*words[-1:], f"On {node.name}, {what}"]))
        self._looked = time.time()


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

    watch = _CrashWatch(cluster)
    with showing_logs_on_error(cluster.node()):
        _until_nothing("the API server to accept a pod", create_probes, watch)
        _until_nothing("every pod to be Ready", unready_pods, watch)
        uids = {probe: api.get(PODS.path("default", probe))["metadata"]["uid"] for probe in probes}
        sandboxes = {probe: _sandbox_of(uids[probe], node) for probe, node in probes.items()}
        for probe in probes:
            api.delete(PODS.path("default", probe))
        _until_nothing("a deleted pod to go", probe_remains, watch)
        # Otherwise the kubelet would collect it in each trial, and spring its trap.
        for probe, node in probes.items():
            if sandboxes[probe]:
                node.must(f"{_SANDBOXES}\ntell_runtime RemovePodSandbox {sandboxes[probe]}")


def wait_for_api_server(cluster: Cluster) -> None:
    def obstacle() -> str:
        cluster.api.ensure_ready()
        return ""

    _until_nothing("the API server to be ready", obstacle)


def _sandbox_of(uid: str, node: Node) -> str:
    """Nothing, for a runtime whose shims do not tell."""
    found = node.run(f"{_SANDBOXES}\npod_sandbox", env={"POD_UID": uid})
    return found.stdout.partition(" ")[2].strip()


def _why_unready(pod: Json) -> str:
    conditions = pod["status"].get("conditions", [])
    if any(c["type"] == "Ready" and c["status"] == "True" for c in conditions):
        return ""
    reasons = [c["message"] for c in conditions if "message" in c] or [pod["status"]["phase"]]
    return f"{pod['metadata']['name']}: {reasons[0]}"


def _until_nothing(
    awaited: str, obstacle: Callable[[], str], meanwhile: Callable[[], None] = lambda: None
) -> None:
    deadline = time.monotonic() + _STAGE_SECONDS
    while True:
        try:
            seen = obstacle()
        except ApiError as error:
            seen = str(error)
        if not seen:
            return
        meanwhile()
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {awaited} after {_STAGE_SECONDS} s: {seen}")
        time.sleep(1)
