"""Ways to turn a bare guest into a node, from the entry point group `kubefault.distros`."""

from functools import cache

from kubefault.distros.base import Distro
from kubefault.host.plugins import by_name, offered
from kubefault.node.layout import Layout, RuntimeLayout

__all__ = ["Distro", "Layout", "RuntimeLayout"]

DEFAULT_DISTRO = "kubeadm"


@cache
def known_distros() -> dict[str, Distro]:
    return by_name("distro", [kind() for kind in offered("distro")])
