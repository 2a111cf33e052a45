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


def name_of(item: pytest.Item) -> str:
    """The same from whichever folder pytest is started."""
    return f"{source_of(item)}::{item.name}"


def address_of(item: pytest.Item) -> str:
    """The argument that makes pytest run it, from the folder where this run was started."""
    # Not the node ID, whose path is from the root folder, and incomplete for a file outside it.
    here = item.config.invocation_params.dir
    path = item.path.relative_to(here) if item.path.is_relative_to(here) else item.path
    return f"{path}::{item.nodeid.partition('::')[2]}"
