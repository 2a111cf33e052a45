"""A wait that can never succeed: it needs a pod whose image this lab has no way to get."""

from kubefault.judge.conditions import AllOf, AnyOf, BaseCondition, ObjectIs, Ready
from kubefault.judge.history import Began, History, Json, StepBegan
from kubefault.judge.jsonpath import parse
from kubefault.judge.pod_causes import cause_of_pod
from kubefault.judge.remedies import addons_of, has_had_a_fault, is_for_want_of_a_network
from kubefault.judge.scene import Scene
from kubefault.judge.selection import Selection
from kubefault.judge.values import quantity

# With any of these, a scenario may bring an image or a registry by means of its own.
_FREE_SETTINGS = {"provision", "files", "packages", "containerd_config"}
_FREE_STEPS = {"shell", "file", "command"}

_READY = parse('status.conditions[?(@.type=="Ready")].status')
_READY_COUNTS = ("readyReplicas", "availableReplicas", "numberReady", "numberAvailable")


def is_hopeless(condition: BaseCondition, history: History, moment: float) -> bool:
    """In doubt it is not, and the wait takes its time."""
    if has_had_a_fault(history) or "registry" in addons_of(history):
        return False
    if any(_FREE_SETTINGS & set(began.settings or {}) for began in history.of(Began)):
        return False
    if any(_FREE_STEPS & set(began.step) for began in history.of(StepBegan)):
        return False
    return _is_stuck(condition, Scene(history, moment), history)


def _is_stuck(condition: BaseCondition, scene: Scene, history: History) -> bool:
    if isinstance(condition, AllOf | AnyOf):
        parts = (_is_stuck(part, scene, history) for part in condition.parts)
        return any(parts) if isinstance(condition, AllOf) else all(parts)
    selection = _must_be_ready(condition)
    items = scene.selected(selection) if selection and selection.count != 0 else []
    return bool(items) and all(_lacks_an_image(item, scene, history) for item in items)


def _must_be_ready(leaf: BaseCondition) -> Selection | None:
    if isinstance(leaf, Ready):
        return leaf.ready
    if not isinstance(leaf, ObjectIs) or leaf.field is None or leaf.count == 0:
        return None
    path = parse(leaf.field)
    if any(path == parse(f"status.{count}") for count in _READY_COUNTS):
        needs_a_pod = bool(leaf.at_least and leaf.at_least > 0) or bool(quantity(str(leaf.is_)))
    elif path == parse("status.phase"):
        needs_a_pod = leaf.is_ in ("Running", "Succeeded")
    else:
        needs_a_pod = path == _READY and leaf.is_ in (True, "True")
    return leaf.object if needs_a_pod else None


def _lacks_an_image(item: Json, scene: Scene, history: History) -> bool:
    """All of its pods do, and no others would come in their place."""
    if item["kind"] == "Pod":
        spec = {} if item["metadata"].get("ownerReferences") else item["spec"]
    elif item.get("spec", {}).get("replicas") == 0:
        return False
    else:
        spec = item.get("spec", {}).get("template", {}).get("spec", {})
    wanted = {
        (container.get("image"), container.get("imagePullPolicy"))
        for container in [*spec.get("initContainers", []), *spec.get("containers", [])]
    }
    causes = [cause_of_pod(pod, scene) for pod in scene.pods_of(item)]
    return bool(causes) and all(
        cause
        and cause.unpulled
        and (cause.unpulled["image"], cause.unpulled.get("imagePullPolicy")) in wanted
        and is_for_want_of_a_network(cause, history)
        for cause in causes
    )
