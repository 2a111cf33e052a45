"""Why one pod is not ready, by its status and its events."""

from collections.abc import Iterator
from dataclasses import dataclass

from kubefault.judge.container_reasons import BETWEEN_RUNS
from kubefault.judge.history import Json
from kubefault.judge.phrases import abridged, times
from kubefault.judge.scene import Scene

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull")
_STARTING = ("ContainerCreating", "PodInitializing")
_BEFORE_A_START = ("FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox",
                   "NetworkNotReady", "FailedCreatePodContainer")  # fmt: skip
# `FailedBinding` is no warning, although it is all that a claim with no class gets.
_OF_A_CLAIM = ("FailedBinding", "ProvisioningFailed")
_MOST_OF_A_MESSAGE = 240


@dataclass(frozen=True)
class Cause:
    what: str
    """The rest of a sentence about the object."""
    message: str = ""
    """In Kubernetes's own words."""
    unpulled: Json | None = None
    """The container, from the pod's spec, whose image could not be had."""

    def __str__(self) -> str:
        return self.what + f": {abridged(self.message, _MOST_OF_A_MESSAGE)}" * bool(self.message)


def cause_of_pod(pod: Json, scene: Scene) -> Cause | None:
    status = pod.get("status", {})
    conditions = {each["type"]: each for each in status.get("conditions") or []}
    if "deletionTimestamp" in pod["metadata"]:
        return _from_events("cannot be stopped", scene.events_of(pod, ["FailedKillPod"]))
    if conditions.get("Ready", {}).get("status") == "True" or status.get("phase") == "Succeeded":
        return None
    if status.get("reason"):
        return Cause(f"has the status {status['reason']}", status.get("message", ""))
    if (scheduled := conditions.get("PodScheduled", {})).get("status") == "False":
        of_claims = cause_of_claims(set(_claims_of(pod)), pod["metadata"]["namespace"], scene)
        if of_claims:
            return Cause(f"cannot be scheduled, as {of_claims.what}", of_claims.message)
        return Cause("cannot be scheduled", scheduled.get("message", ""))
    containers = [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]
    unready = [each for each in containers if not each.get("ready")]
    # One that has failed says more than one that only waits for it.
    for container in sorted(unready, key=lambda each: _waiting(each).get("reason") in _STARTING):
        if cause := _of_container(container, pod, scene):
            return cause
    if not containers and (node := pod.get("spec", {}).get("nodeName")):
        return _of_a_start(pod, scene) or Cause(f"has no status from the kubelet of {node}")
    return _of_the_rest(pod, conditions, scene)


def cause_of_claims(names: set[str], namespace: str, scene: Scene) -> Cause | None:
    latest = {
        about["name"]: event
        for event in scene.events_in(namespace)
        if (about := event["involvedObject"]).get("kind") == "PersistentVolumeClaim"
        and about.get("name") in names
    }
    bound = {
        claim["metadata"]["name"]
        for claim in scene.all("persistentvolumeclaim")
        if claim["metadata"]["namespace"] == namespace and claim["spec"].get("volumeName")
    }
    for name, event in latest.items():
        if event.get("reason") in _OF_A_CLAIM and name not in bound:
            return Cause(f"the claim {name} is not bound", event.get("message", ""))
    return None


def _from_events(what: str, events: list[Json]) -> Cause | None:
    return Cause(what, events[-1].get("message", "")) if events else None


def _of_container(status: Json, pod: Json, scene: Scene) -> Cause | None:
    name, state, waiting = status["name"], status.get("state", {}), _waiting(status)
    reason = waiting.get("reason")
    if reason in _PULL_FAILURES:
        return _of_a_pull(name, waiting, pod, scene)
    if reason in _STARTING:
        is_first = reason == "ContainerCreating"
        return _of_a_start(pod, scene) or (Cause(f"is still in {reason}") if is_first else None)
    last = status.get("lastState", {}).get("terminated")
    if reason and not (reason in BETWEEN_RUNS and last):
        return Cause(f"cannot start its container {name} ({reason})", waiting.get("message", ""))
    if ended := (last if reason else state.get("terminated")):
        how = f"exited {ended.get('exitCode')} ({ended.get('reason', 'no reason')})"
        restarts = status.get("restartCount", 0)
        again = f" and has been restarted {times(restarts)}" * bool(restarts)
        what = "is in a crash loop: its" if reason == "CrashLoopBackOff" else "is down: its"
        probes = [e for e in _failed_probes(name, pod, scene) if "Readiness" not in e["message"]]
        message = ended.get("message") or (probes[-1]["message"] if probes else "")
        return Cause(f"{what} container {name} {how}{again}", message)
    probes = _failed_probes(name, pod, scene)
    return _from_events(f"fails a probe of its container {name}", probes)


def _of_a_pull(name: str, waiting: Json, pod: Json, scene: Scene) -> Cause:
    """Before 1.32, the message of a back-off does not say what failed."""
    specs = [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]
    container: Json = next((each for each in specs if each["name"] == name), {})
    failed = f'Failed to pull image "{container.get("image")}": '
    told = [event.get("message", "") for event in scene.events_of(pod, ["Failed"])]
    if own := [message.removeprefix(failed) for message in told if message.startswith(failed)]:
        return Cause(f"cannot pull {container['image']}", own[-1], container)
    # The status may still be about an image that has since been replaced.
    message = waiting.get("message", "")
    is_current = f'{container.get("image")}"' in message
    return Cause(
        f"has no image for its container {name}", message, container if is_current else None
    )


def _of_a_start(pod: Json, scene: Scene) -> Cause | None:
    """Only the last word counts: a pull begins once the volumes and the sandbox are there."""
    for event in scene.events_of(pod, [*_BEFORE_A_START, "Pulling", "Pulled", "Started"])[-1:]:
        if event["reason"] == "Pulling":
            return Cause("still waits for an image", event.get("message", ""))
        if event["reason"] in _BEFORE_A_START:
            return Cause(f"cannot start ({event['reason']})", event.get("message", ""))
    return None


def _of_the_rest(pod: Json, conditions: dict[str, Json], scene: Scene) -> Cause | None:
    if (ready := conditions.get("Ready", {})).get("reason") == "ReadinessGatesNotReady":
        return Cause("waits for a readiness gate", ready.get("message", ""))
    if conditions.get("ContainersReady", {}).get("status") == "True":
        return _from_events(
            "is on a node that is not ready", scene.events_of(pod, ["NodeNotReady"])
        )
    for container in pod.get("status", {}).get("initContainerStatuses", []):
        if "running" in container.get("state", {}) and not container.get("ready"):
            return Cause(f"still waits for its init container {container['name']}")
    return None


def _failed_probes(container: str, pod: Json, scene: Scene) -> list[Json]:
    return [
        event
        for event in scene.events_of(pod, ["Unhealthy"])
        if event["involvedObject"].get("fieldPath", "").endswith(f"{{{container}}}")
        and event.get("message")
    ]


def _waiting(container: Json) -> Json:
    return container.get("state", {}).get("waiting") or {}


def _claims_of(pod: Json) -> Iterator[str]:
    for volume in pod.get("spec", {}).get("volumes", []):
        if "persistentVolumeClaim" in volume:
            yield volume["persistentVolumeClaim"]["claimName"]
        elif "ephemeral" in volume:
            yield f"{pod['metadata']['name']}-{volume['name']}"
