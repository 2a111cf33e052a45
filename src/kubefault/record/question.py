"""A condition's script, as it is run."""

from pathlib import Path

_PRELUDE = Path(__file__).with_suffix(".sh").read_text()


def as_question(script: str) -> str:
    return f"{_PRELUDE}{script}\n\nexit\n"
