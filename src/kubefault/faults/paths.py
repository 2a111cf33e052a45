"""Paths on a node, which may begin with a folder's role."""

import re
from string import Template
from typing import Annotated

from kubefault.node.layout import Layout
from kubefault.schema import matching

_ROLES = ("$KUBELET_ROOT", "$CNI_CONF_DIR", "$STATIC_POD_DIR")

NodePath = Annotated[
    str,
    matching(
        rf"({'|'.join(map(re.escape, _ROLES))})(/.*)?|/.*",
        f"an absolute path, or one that starts with {', '.join(_ROLES)}",
    ),
]


def resolved(path: str, layout: Layout) -> str:
    """Only the role is replaced. The rest is text, whatever it holds."""
    role, slash, rest = path.partition("/")
    return Template(role).substitute(layout.environment) + slash + rest
