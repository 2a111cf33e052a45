"""Pod manifests: the busybox pod that scenarios run, and what older versions need instead."""

from copy import deepcopy

from kubefault.judge.history import Json
from kubefault.schema import merged
from kubefault.settings import version_key

# A public name, so that the same manifest runs on a node that can reach a registry.
IMAGE = "docker.io/library/busybox:stable"

_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io"
_ANNOTATED = {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined"}


def pod_manifest(
    name: str,
    run: str,
    node: str | None = None,
    spec: Json | None = None,
    container: Json | None = None,
) -> Json:
    main = {
        "name": "main",
        "image": IMAGE,
        "command": ["sh", "-c", run.replace("$", "$$")],  # the kubelet expands $(NAME) and $$
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    defaults = {
        "containers": [merged(main, container or {})],
        # A shell as PID 1 ignores SIGTERM, so every deletion would take the whole default 30 s.
        "terminationGracePeriodSeconds": 2,
        **({"nodeSelector": {"kubernetes.io/hostname": node}} if node else {}),
    }
    whole = merged(defaults, spec or {})
    volumes = whole.get("volumes") or []
    if not any(volume.get("name") == "data" for volume in volumes):
        whole["volumes"] = [*volumes, {"name": "data", "emptyDir": {}}]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"app": name}},
        "spec": whole,
    }


def for_version(manifest: Json, kubernetes: str) -> Json:
    """Before 1.30, an AppArmor profile is asked for in an annotation instead of a field."""
    if version_key(kubernetes) >= (1, 30):
        return manifest
    manifest = deepcopy(manifest)
    match manifest:
        case {"spec": {"template": {"spec": {"containers": list()}} as pod}}:
            pass
        case {"spec": {"containers": list()}} as pod:
            pass
        case _:
            return manifest
    spec = pod["spec"]
    shared = spec.get("securityContext", {}).pop("appArmorProfile", None)
    for container in [*spec.get("initContainers", []), *spec["containers"]]:
        if profile := container.get("securityContext", {}).pop("appArmorProfile", shared):
            value = _ANNOTATED.get(profile["type"], f"localhost/{profile.get('localhostProfile')}")
            annotations = pod.setdefault("metadata", {}).setdefault("annotations", {})
            annotations[f"{_APPARMOR_ANNOTATION}/{container['name']}"] = value
    return manifest
