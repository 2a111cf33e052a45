"""The steps that simply do something to the cluster."""

import shlex
import time
from collections.abc import Sequence

from kubefault.errors import StepFailed
from kubefault.judge.conditions import ObjectIs
from kubefault.judge.history import History, Json, TrafficBegan
from kubefault.judge.selection import uid_on_node
from kubefault.lab.cluster import Cluster
from kubefault.lab.injection import the_one
from kubefault.lab.pods import for_version, pod_manifest
from kubefault.node.channel import Completed
from kubefault.record.api import ApiError
from kubefault.record.traffic import start_traffic
from kubefault.scenario.steps import (
    Action,
    ApplyStep,
    BaseStep,
    FileStep,
    PodStep,
    TrafficStep,
    WaitStep,
)


def run_script(cluster: Cluster, step: Action, script: str) -> Completed:
    result = cluster.node(step.node).run(f"set -e\n{script}", seconds=step.within)
    if not result.ok:
        raise StepFailed(result.complaint)
    return result


def write_file(cluster: Cluster, step: FileStep) -> None:
    """Moved into place whole: the kubelet watches some folders, and would act on half a file."""
    staged, mode = "/var/tmp/kubefault-file", "755" if step.file.executable else "644"
    cluster.node(step.node).write(staged, step.file.content)
    path = shlex.quote(step.file.to)
    run_script(
        cluster, step, f'chmod {mode} {staged}; mkdir -p "$(dirname {path})"; mv -T {staged} {path}'
    )


def apply(
    cluster: Cluster,
    step: Action,
    manifests: list[Json],
    kubernetes: str,
    steps: Sequence[BaseStep],
) -> None:
    """Applying twice does no harm, so what is still starting is waited for.

    `steps` are those so far, this one included.
    """
    deadline = time.monotonic() + step.within
    for manifest in manifests:
        while True:
            try:
                cluster.api.ensure_ready()
                cluster.api.apply(for_version(manifest, kubernetes))
                break
            except ApiError as error:
                if not _may_pass(error, manifest, steps) or time.monotonic() > deadline:
                    raise StepFailed(str(error)) from error
                time.sleep(1)


def _may_pass(error: ApiError, manifest: Json, steps: Sequence[BaseStep]) -> bool:
    if error.status == 404:
        return not str(error).startswith('namespaces "') and _is_defined(manifest, steps)
    # A controller gives a new namespace this account, and until then no pod is admitted.
    lacks_account = error.status == 403 and 'serviceaccount "default" not found' in str(error)
    return lacks_account or error.status in (None, 429, 503)


def _is_defined(manifest: Json, steps: Sequence[BaseStep]) -> bool:
    """The API serves a kind only a moment after it has taken the definition."""
    for item in (item for step in steps if isinstance(step, ApplyStep) for item in step.apply):
        match item:
            case {"kind": "CustomResourceDefinition", "spec": {"group": group, "names": names}}:
                is_of_the_group = manifest["apiVersion"].startswith(f"{group}/")
                if is_of_the_group and names.get("kind") == manifest["kind"]:
                    return True
    return False


def send_traffic(cluster: Cluster, step: TrafficStep, history: History) -> None:
    options, origins, uid = step.traffic, [cluster.node(step.node)], ""
    if options.from_:
        origins = list(cluster.nodes.values())
        uid = uid_on_node(the_one(options.from_, history, options.name))
    node = start_traffic(options, cluster.node(), origins, uid, step.within).name
    history.add(
        TrafficBegan(at=history.now(), name=options.name, node=node, every=1 / options.rate)
    )


def manifests_of(step: PodStep) -> list[Json]:
    pod = step.pod
    node = pod.node or (step.node if "node" in step.model_fields_set else None)
    one = pod_manifest(pod.name, pod.run, node, pod.spec, pod.container)
    return [one | {"metadata": one["metadata"] | {"name": name}} for name in pod.names]


def readiness_of(step: PodStep) -> WaitStep:
    ready = {"field": 'status.conditions[?(@.type=="Ready")].status', "is": True}
    pods = {"object": step.pod.selection, "count": step.pod.replicas}
    condition = ObjectIs.model_validate(pods | ready)
    return WaitStep(wait=condition, within=step.seconds, round=step.round)
