"""Who installed which drop-in or profile, so that the census blames only what nobody meant."""

from collections.abc import Iterator
from contextlib import contextmanager

from kubefault.lab.cluster import Cluster
from kubefault.lab.injection import Injection
from kubefault.observe.census import INSTALLED_SCRIPT, Installed, parse_installed


class Installs:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._by_owner: list[tuple[object, Installed]] = [(cluster, self._look())]

    def expected(self) -> Installed:
        """A fault accounts for what it installed only until it is undone, or over."""
        return {
            item
            for owner, items in self._by_owner
            if not isinstance(owner, Injection) or owner.needs_undo
            for item in items
        }

    @contextmanager
    def by(self, owner: object) -> Iterator[None]:
        before = self._look()
        yield
        self._by_owner.append((owner, self._look() - before))

    def _look(self) -> Installed:
        outputs = [node.must(INSTALLED_SCRIPT) for node in self._cluster.nodes.values()]
        return parse_installed("".join(outputs))
