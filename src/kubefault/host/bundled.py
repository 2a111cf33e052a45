"""Folders that sit at the top of a checkout, and inside the package in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

LAB = _ROOT / "lab"
PROVISIONING = _ROOT / "provisioning"
SCENARIOS = _ROOT / "scenarios"
