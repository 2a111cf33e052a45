"""The steps that simply do something to the cluster."""

import shlex
import time

from kubefault.errors import StepFailed
from kubefault.judge.conditions import ObjectIs
from kubefault.judge.history import Json
from kubefault.lab.cluster import Cluster
from kubefault.lab.pods import for_version, pod_manifest
from kubefault.node.channel import Completed
from kubefault.record.api import ApiError
from kubefault.scenario.steps import Action, FileStep, PodStep, WaitStep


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


def apply(cluster: Cluster, step: Action, manifests: list[Json], kubernetes: str) -> None:
    """Applying twice does no harm, so an API server that is still starting is waited for."""
    deadline = time.monotonic() + step.within
    for manifest in manifests:
        while True:
            try:
                cluster.api.ensure_ready()
                cluster.api.apply(for_version(manifest, kubernetes))
                break
            except ApiError as error:
                if error.status not in (None, 429, 503) or time.monotonic() > deadline:
                    raise StepFailed(str(error)) from error
                time.sleep(1)


def manifest_of(step: PodStep) -> Json:
    pod = step.pod
    node = pod.node or (step.node if "node" in step.model_fields_set else None)
    return pod_manifest(pod.name, pod.run, node, pod.spec, pod.container)


def readiness_of(step: PodStep) -> WaitStep:
    ready = {"field": 'status.conditions[?(@.type=="Ready")].status', "is": True}
    condition = ObjectIs.model_validate({"object": step.pod.name, **ready})
    return WaitStep(wait=condition, within=step.within)
