"""Paths as faults take them."""

from kubefault.faults.base import Target
from kubefault.judge.paths import NodePath, PodPath, without_role

__all__ = ["NodePath", "resolved"]


def resolved(path: str | PodPath | None, target: Target) -> str:
    """The path as a fault's script gets it. No path is empty."""
    if isinstance(path, PodPath):
        return target.pod_path(path)
    return without_role(path or "", target.layout.environment)
