"""One thing that a trial showed, and the template that it shares with its like."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

# Kubernetes makes names of these letters, which spell no words.
_GENERATED = r"-(?:[bcdfghjklmnpqrstvwxz2456789]{8,10}-)?[bcdfghjklmnpqrstvwxz2456789]{5}\b"
_UID = re.compile(r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}")
_VARYING = re.compile(
    rf"{_GENERATED}"
    r"|(?:0x)?(?=[a-f]*\d)[0-9a-f]{6,}|(?<=veth)\w+|(?:[0-9a-f]{2}:){5}[0-9a-f]{2}"
    r"|(?:\d+(?:\.\d+)?(?:[nµum]?s|[mh]))+\b|\d+(?:\.\d+)*"
)
_TEMPLATE_CHARACTERS = 400
# The source of a leftover, and the origin of those that were found after the steps.
LEFT_BEHIND = "left behind"


class Severity(IntEnum):
    ROUTINE = 0
    NOTABLE = 1
    WARNING = 2
    ERROR = 3


@dataclass(frozen=True)
class Sighting:
    """`origin` is the file or the recorder that has it. `source` says whose words they are."""

    at: float
    origin: str
    source: str
    text: str
    severity: Severity
    template: str
    headline: str = ""
    """Of a structured line: its message, without the fields."""
    is_dated: bool = True
    """If not, its node's clock had been changed, and it came at some time after `at`."""


@lru_cache(maxsize=4096)
def template_of(text: str) -> str:
    """Without what differs from run to run: numbers, IDs and generated names."""
    # UIDs go first: in a cgroup's `pod4cda6096_...`, the `d` would begin a number of its own.
    text = _UID.sub("0", unescaped(text[: 4 * _TEMPLATE_CHARACTERS]))
    return _VARYING.sub("0", text)[:_TEMPLATE_CHARACTERS]


def unescaped(text: str) -> str:
    """With the dashes that systemd spells out in the name of a mount."""
    return text.replace(r"\x2d", "-")


def without_generated(name: str) -> str:
    return re.sub(_GENERATED, "", name)
