"""Container runtimes, from the entry point group `kubefault.runtimes`."""

from functools import cache

from kubefault.host.plugins import by_name, offered
from kubefault.runtimes.base import Runtime

__all__ = ["Runtime"]

DEFAULT_RUNTIME = "containerd"


@cache
def known_runtimes() -> dict[str, Runtime]:
    return by_name("runtime", [kind() for kind in offered("runtime")])
