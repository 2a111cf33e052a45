"""Parts that packages offer through entry points."""

from collections.abc import Iterable
from importlib.metadata import entry_points
from typing import Protocol, TypeVar

from kubefault.errors import InvalidInput


class Named(Protocol):
    @property
    def name(self) -> str: ...


N = TypeVar("N", bound=Named)


def offered(what: str) -> list[type]:
    """The classes in the entry point group of that word: `kubefault.distros` for `distro`."""
    found = []
    for entry in entry_points(group=f"kubefault.{what}s"):
        try:
            found.append(entry.load())
        except (ImportError, AttributeError) as error:
            raise InvalidInput(
                f"cannot load the {what} {entry.name!r} from {entry.value}: {error}; "
                "mend or uninstall its package"
            ) from error
    return found


def by_name(what: str, parts: Iterable[N]) -> dict[str, N]:
    """Two of one name are an error, because either could run in the other's place unnoticed."""
    found: dict[str, N] = {}
    for part in parts:
        if (first := found.setdefault(part.name, part)) is not part:
            raise InvalidInput(
                f"{first.__module__} and {part.__module__} both have a {what} called "
                f"{part.name!r}; rename one, or uninstall its package"
            )
    return found
