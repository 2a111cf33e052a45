"""What the installed plugin adds to somebody else's pytest run."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.figures import Figure, mean_seconds_in_turns


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as project:
        Path(project, "test_sum.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")

        def pytest(*plugins: str) -> None:
            # Other plugins would make both runs longer, and so flatter the ratio.
            command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", *plugins]
            subprocess.run(command, cwd=project, check=True, capture_output=True, timeout=60)

        with_ours = partial(pytest, "-p", "kubefault")
        with_ours()  # compiles what has not been imported yet
        loaded, plain = mean_seconds_in_turns(with_ours, pytest, turns=30)
    yield Figure("An unrelated pytest run", loaded, plain, "s", "without the plugin", 1.1)
