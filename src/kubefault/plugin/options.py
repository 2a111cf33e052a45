"""The `--lab-*` flags, and the ini settings behind them."""

import re
from pathlib import Path

import pytest

from kubefault.errors import unknown_word
from kubefault.settings import CHOICES, DEFAULT_KUBERNETES

_SETTINGS = {
    **{name: f"one of {', '.join(choices)}" for name, choices in CHOICES.items()},
    "kubernetes": f"a version, a bare minor, or a comma-separated list ({DEFAULT_KUBERNETES})",
    "reports": "the folder for runs (reports)",
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("kubefault")
    for name, description in _SETTINGS.items():
        group.addoption(f"--lab-{name}", metavar=name.upper(), help=description)
        parser.addini(f"lab_{name}", f"the default of --lab-{name}")
    group.addoption("--lab-repeat", metavar="N", type=int, default=1, help="run each test N times")
    group.addoption(
        "--lab-expect-fixed", action="store_true", help="ignore `reproduces`: a known bug fails"
    )


def lab_settings(config: pytest.Config) -> dict[str, str]:
    """What the user has asked for, checked."""
    if config.getoption("lab_repeat") < 1:
        raise pytest.UsageError("--lab-repeat must be at least 1")
    asked = {name: value for name in [*CHOICES, "kubernetes"] if (value := _setting(config, name))}
    for name, choices in CHOICES.items():
        if asked.get(name, choices[0]) not in choices:
            raise pytest.UsageError(f"--lab-{name}: {unknown_word(name, asked[name], choices)}")
    if "kubernetes" in asked:
        versions = [text.strip().removeprefix("v") for text in asked["kubernetes"].split(",")]
        for version in versions:
            if not re.fullmatch(r"\d+\.\d+(\.\d+)?", version):
                raise pytest.UsageError(f"--lab-kubernetes: {version!r} is not like 1.32 or 1.32.3")
        asked["kubernetes"] = ",".join(dict.fromkeys(versions))
    return asked


def reports_folder(config: pytest.Config) -> Path:
    """A flag is relative to the working folder; the ini setting and the default, to the root."""
    base = config.invocation_params.dir if config.getoption("lab_reports") else config.rootpath
    return base / Path(_setting(config, "reports") or "reports").expanduser()


def _setting(config: pytest.Config, name: str) -> str:
    return str(config.getoption(f"lab_{name}") or config.getini(f"lab_{name}"))
