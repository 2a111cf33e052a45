"""A condition's script, as it is run."""

import shlex
from pathlib import Path

_PRELUDE = Path(__file__).with_suffix(".sh").read_text()


def as_question(script: str) -> str:
    return f"_kubefault_script={shlex.quote(script)}\n{_PRELUDE}{script}\n\nexit\n"
