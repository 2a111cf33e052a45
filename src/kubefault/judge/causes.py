"""Why what a condition is about is not ready: from a workload down to its pods. Pure."""

from collections.abc import Iterable, Iterator

from kubefault.judge.following import name_of
from kubefault.judge.history import History, Json
from kubefault.judge.pod_causes import Cause, cause_of_claims, cause_of_pod
from kubefault.judge.remedies import remedy_for
from kubefault.judge.scene import Scene
from kubefault.judge.selection import Selection

_MOST_CAUSES = 2


def causes_in_words(selections: Iterable[Selection], scene: Scene, history: History) -> list[str]:
    """Objects that have the same trouble share a sentence. Its remedy follows it."""
    alike: dict[str, dict[str, Cause]] = {}
    for selection in selections:
        for name, cause in _causes_of(selection, scene):
            alike.setdefault(cause.what, {})[name] = cause
    sentences = []
    for causes in list(alike.values())[:_MOST_CAUSES]:
        name = min(causes)
        others = f" (like {len(causes) - 1} more)" * (len(causes) > 1)
        sentences += [f"{name}{others} {causes[name]}", remedy_for(causes[name], history)]
    return list(dict.fromkeys(filter(None, sentences)))


def _causes_of(selection: Selection, scene: Scene) -> Iterator[tuple[str, Cause]]:
    items = scene.selected(selection)
    if not items and selection.kind == "pod" and selection.selector:
        yield from _refusals(scene.events_in(selection.namespace))
    for item in items:
        if item["kind"] == "PersistentVolumeClaim":
            yield from _of_a_claim(item, scene)
        elif item["kind"] != "Pod":
            yield from _of_a_controller(item, scene)
        for pod in scene.pods_of(item):
            if cause := cause_of_pod(pod, scene):
                yield name_of(pod), cause


def _of_a_claim(claim: Json, scene: Scene) -> Iterator[tuple[str, Cause]]:
    metadata = claim["metadata"]
    cause = cause_of_claims({metadata["name"]}, metadata["namespace"], scene)
    if cause and not claim["spec"].get("volumeName"):
        yield name_of(claim), Cause("is not bound", cause.message)


def _of_a_controller(item: Json, scene: Scene) -> Iterator[tuple[str, Cause]]:
    if item["kind"] not in ("Deployment", "ReplicaSet"):
        yield from _refusals(scene.events_of(item))
    if item["kind"] in ("Deployment", "ReplicaSet", "Job"):
        what = {"ReplicaFailure": "cannot create or delete pods", "Failed": "has failed"}
        for each in item.get("status", {}).get("conditions") or []:
            if each.get("type") in what and each.get("status") == "True":
                told = "cannot create pods" if each.get("reason") == "FailedCreate" else ""
                yield name_of(item), Cause(told or what[each["type"]], each.get("message", ""))


def _refusals(events: list[Json]) -> Iterator[tuple[str, Cause]]:
    """Of the controllers whose last try to create a pod has failed."""
    last_tries = {
        f"{event['involvedObject']['kind'].lower()}/{event['involvedObject']['name']}": event
        for event in events
        if event.get("reason") in ("FailedCreate", "SuccessfulCreate")
    }
    for name, event in last_tries.items():
        if event["reason"] == "FailedCreate":
            yield name, Cause("cannot create pods", event.get("message", ""))
