"""Evidence as data: how a condition stood, without what differs from one run to the next."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from kubefault.schema import as_text

State = Literal[
    "there", "terminating", "gone",  # an object, a file or a mount; processes can be gone too
    "value", "no value",  # a field, or what a probe read
    "too many", "too few", "matching",  # a number of copies, objects, lines or events
    "kept", "replaced", "added",  # processes
    "exited",  # a script
    "answered", "failed",  # requests
    "left behind", "clean",  # a census
]  # fmt: skip

_WORDS = re.compile(r"[A-Za-z ]+")


@dataclass(frozen=True, order=True, slots=True)
class Manner:
    condition: str
    """Its key in a scenario, such as `copies`."""
    state: State
    kind: str = ""
    """Of the object or the leftover. For the journal and restarts, the unit."""
    about: str = ""
    """The field, the script or the pattern, which tells one part of an `all` from another."""
    value: str = ""
    """The field's value, the script's exit status, or the event's reason."""
    reasons: tuple[str, ...] = ()
    """Why containers of the pods concerned wait, or have ended."""


Manners = tuple[Manner, ...]


def plain_words(value: Any) -> str:
    """Nothing for anything else: a number, a time, an address or a name may differ next time."""
    text = as_text(value) if isinstance(value, bool) else value
    return text if isinstance(text, str) and _WORDS.fullmatch(text) else ""
