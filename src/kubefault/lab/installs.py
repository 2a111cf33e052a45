"""Who installed which drop-in or profile, so that the census blames only what nobody meant."""

from collections.abc import Iterator
from contextlib import contextmanager

from kubefault.judge.history import Leftover
from kubefault.lab.cluster import Cluster
from kubefault.lab.injection import Injection
from kubefault.record.census import INSTALLED_SCRIPT, Installed, parse_installed


class Installs:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._installing = False
        loaded_on_demand = {
            Leftover(kind="profile", node=node.name, what=node.layout.runtime.default_profile)
            for node in cluster.nodes.values()
        }
        self._by_owner: list[tuple[object, Installed]] = [
            (cluster, self._look() | loaded_on_demand)
        ]

    def unexplained(self, installed: Installed) -> Installed:
        """A fault accounts for what it installed only until it is undone, or over."""
        if self._installing:
            return set()
        return installed - {
            item
            for owner, items in self._by_owner
            if not isinstance(owner, Injection) or owner.needs_undo
            for item in items
        }

    @contextmanager
    def by(self, owner: object) -> Iterator[None]:
        before = self._look()
        self._installing = True
        try:
            yield
            self._by_owner.append((owner, self._look() - before))
        finally:
            self._installing = False

    def _look(self) -> Installed:
        nodes = self._cluster.nodes.values()
        return {item for n in nodes for item in parse_installed(n.name, n.must(INSTALLED_SCRIPT))}
