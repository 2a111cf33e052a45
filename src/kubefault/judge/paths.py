"""Paths on a node, which may begin with a folder's role, or with a pod."""

import re
from collections.abc import Mapping
from string import Template
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from kubefault.judge.selection import Pods
from kubefault.schema import Model, ObjectName, Text, problem

_ROLES = ("$KUBELET_ROOT", "$CNI_CONF_DIR", "$STATIC_POD_DIR")
_ABSOLUTE = re.compile(rf"({'|'.join(map(re.escape, _ROLES))})(/.*)?|/.*")


def _stays_below(path: str) -> str:
    if not re.fullmatch(r"[^/].*", path) or ".." in path.split("/"):
        raise problem(f"{path!r} is not a path below the folder, such as logs/today")
    return path


class PodPath(Model):
    """A pod's folder under the kubelet's root, or the folder of one of its volumes."""

    pod: Pods
    volume: ObjectName | None = None
    path: Annotated[Text, AfterValidator(_stays_below)] | None = None

    def __str__(self) -> str:
        folder = f"the volume {self.volume}" if self.volume else "the folder"
        return f"{self.path} in " * bool(self.path) + f"{folder} of {self.pod}"


def _either(data: Any) -> Any:
    """Ahead of the union, whose error would be about both forms."""
    if isinstance(data, dict | PodPath):
        return PodPath.model_validate(data)
    if not (isinstance(data, str) and _ABSOLUTE.fullmatch(data)):
        raise problem(
            f"{data!r} is not an absolute path, or one that starts with {', '.join(_ROLES)}, "
            "or a pod's, such as {pod: web, volume: data}"
        )
    return data


NodePath = Annotated[str | PodPath, BeforeValidator(_either)]


def without_role(path: str, environment: Mapping[str, str]) -> str:
    """Only the role is replaced. The rest is text, whatever it holds."""
    role, slash, rest = path.partition("/")
    return Template(role).substitute(environment) + slash + rest
