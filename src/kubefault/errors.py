"""The ways in which a run can go wrong, apart from a violated check."""

from collections.abc import Iterable
from difflib import get_close_matches


class KubefaultError(Exception):
    """A failure whose message is complete without a traceback."""


class InvalidInput(KubefaultError):
    """A scenario, a mark or a setting cannot be understood."""


class LabError(KubefaultError):
    """The lab could not be built or reached. This says nothing about Kubernetes."""


class GuestPanicked(LabError):
    """A guest's kernel panicked before the lab was ready."""


class GuestTooSlow(LabError):
    """A check came true late, by no more than the guest's slowness can explain."""


class StepFailed(KubefaultError):
    """A step could not do its work, so the later steps would mean nothing."""


def unknown_word(what: str, word: str, known: Iterable[str]) -> str:
    """Say that `word` is not known, and what was probably meant."""
    choices = sorted(known)
    longer = [choice for choice in choices if word in choice.split("-")]
    if nearest := longer or get_close_matches(word, choices, n=1):
        return f"unknown {what} {word!r}; did you mean {' or '.join(map(repr, nearest))}?"
    return f"unknown {what} {word!r}; expected one of: {', '.join(choices) or '(none)'}"
