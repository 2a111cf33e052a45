"""Pod manifests: the busybox pod that scenarios run, and what older versions need instead."""

from copy import deepcopy
from typing import Any

from kubefault.judge.history import Json
from kubefault.scenario.steps import PodOptions
from kubefault.schema.versions import version_key

# A public name, so that the same manifest runs on a node that can reach a registry.
IMAGE = "docker.io/library/busybox:stable"

_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io"
_ANNOTATED = {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined"}
# The lists to which an override adds, and what tells their entries apart.
_MERGE_KEYS = {
    "containers": "name",
    "env": "name",
    "ports": "containerPort",
    "volumeMounts": "mountPath",
}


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
    if run == PodOptions.model_fields["run"].default and _has_another_main_image(spec or {}):
        del main["command"]
    defaults = {
        "containers": [_merged(main, container or {})],
        # A shell as PID 1 ignores SIGTERM, so every deletion would take the whole default 30 s.
        "terminationGracePeriodSeconds": 2,
        **({"nodeSelector": {"kubernetes.io/hostname": node}} if node else {}),
    }
    whole = _merged(defaults, spec or {})
    volumes = whole.get("volumes") or []
    if not any(volume.get("name") == "data" for volume in volumes):
        whole["volumes"] = [*volumes, {"name": "data", "emptyDir": {}}]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"app": name}},
        "spec": whole,
    }


def _has_another_main_image(spec: Json) -> bool:
    """Such an image has an entrypoint to run, and may have no shell."""
    listed = (c for c in spec.get("containers") or [] if c.get("name") == "main")
    return any("busybox" not in str(main.get("image", IMAGE)) for main in listed)


def _merged(base: Any, override: Any, key: str = "") -> Any:
    """An entry that the override names takes its place there; the others come first."""
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {k: _merged(base.get(k), value, k) for k, value in override.items()}
    if not (key in _MERGE_KEYS and isinstance(base, list) and isinstance(override, list)):
        return override

    def identity(entry: Any) -> str:
        return str(entry.get(_MERGE_KEYS[key]) if isinstance(entry, dict) else entry).rstrip("/")

    known, named = {identity(entry): entry for entry in base}, set(map(identity, override))
    kept = [entry for entry in base if identity(entry) not in named]
    return [*kept, *(_merged(known.get(identity(entry)), entry) for entry in override)]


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
