"""A Secret as a history may store it."""

from typing import Any

# It is also valid base64, so the object is still a Secret.
MASK = "REDACTED"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def masked(item: dict[str, Any]) -> dict[str, Any]:
    """A copy with its keys and none of its values. Any other object comes back as it is."""
    if item.get("kind") != "Secret":
        return item
    parts = [part for part in ("data", "stringData") if item.get(part)]
    copy = item | {part: dict.fromkeys(item[part], MASK) for part in parts}
    metadata = item.get("metadata") or {}
    if LAST_APPLIED in (annotations := metadata.get("annotations") or {}):
        copy["metadata"] = metadata | {"annotations": annotations | {LAST_APPLIED: MASK}}
    return copy
