"""Where a test is written, which tells it from others of its name."""

import os
from pathlib import Path

import pytest

from kubefault.host.bundled import SCENARIOS


def source_of(node: pytest.Item | pytest.File) -> str:
    """Its file and classes, the same on any machine: `tests/test_disk.py::TestFull`."""
    is_bundled = node.path.resolve().is_relative_to(SCENARIOS.resolve())
    root = SCENARIOS.parent if is_bundled else node.config.rootpath
    path = node.path.parent.resolve() / node.path.name
    classes = [parent.name for parent in node.listchain() if isinstance(parent, pytest.Class)]
    return "::".join([Path(os.path.relpath(path, root.resolve())).as_posix(), *classes])
