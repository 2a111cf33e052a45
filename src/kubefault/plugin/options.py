"""The `--lab-*` flags, and the ini settings behind them."""

from pathlib import Path

import pytest

from kubefault.errors import InvalidInput
from kubefault.lab.flags import SETTINGS, checked, checked_binaries, flag_of
from kubefault.node.programs import COMPONENTS

_SETTINGS = {**SETTINGS, "reports": "the folder for runs (reports)"}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("kubefault")
    for name, description in _SETTINGS.items():
        group.addoption(f"--lab-{flag_of(name)}", metavar=name.upper(), help=description)
        parser.addini(f"lab_{name}", f"the default of --lab-{flag_of(name)}")
    group.addoption(
        "--lab-binary",
        action="append",
        default=[],
        metavar="COMPONENT=PATH",
        help=f"run your own build of {', '.join(COMPONENTS)}",
    )
    group.addoption("--lab-repeat", metavar="N", type=int, default=1, help="run each test N times")
    group.addoption(
        "--lab-confirm",
        metavar="N",
        type=int,
        default=1,
        help="how often to run a new violation again, with its control (1)",
    )
    group.addoption(
        "--lab-expect-fixed", action="store_true", help="ignore `reproduces`: a known bug fails"
    )
    group.addoption(
        "--lab-resume",
        nargs="?",
        const="",
        metavar="RUN",
        help="go on with the latest run, or this one, without the tests that have a verdict there",
    )
    group.addoption(
        "--lab-fresh", action="store_true", help="neither use nor keep a set-up from run to run"
    )
    group.addoption(
        "--lab-keep", action="store_true", help="stop at a failed test, and leave its lab running"
    )


def lab_settings(config: pytest.Config) -> dict[str, str]:
    """What the user has asked for, checked."""
    if config.getoption("lab_repeat") < 1:
        raise pytest.UsageError("--lab-repeat must be at least 1")
    if config.getoption("lab_confirm") < 0:
        raise pytest.UsageError("--lab-confirm must be at least 0")
    asked = {name: value for name in SETTINGS if (value := _setting(config, name))}
    try:
        return checked(asked | ({"setup": str(_path(config, "setup"))} if "setup" in asked else {}))
    except InvalidInput as error:
        raise pytest.UsageError(str(error)) from None


def own_binaries(config: pytest.Config) -> dict[str, Path]:
    try:
        return checked_binaries(config.getoption("lab_binary"), config.invocation_params.dir)
    except InvalidInput as error:
        raise pytest.UsageError(str(error)) from None


def has_lab_settings(config: pytest.Config) -> bool:
    return any(_setting(config, name) for name in _SETTINGS)


def reports_folder(config: pytest.Config) -> Path:
    return _path(config, "reports", "reports")


def _path(config: pytest.Config, name: str, default: str = "") -> Path:
    """A flag is relative to the working folder; the ini setting and the default, to the root."""
    base = config.invocation_params.dir if config.getoption(f"lab_{name}") else config.rootpath
    return base / Path(_setting(config, name) or default).expanduser()


def _setting(config: pytest.Config, name: str) -> str:
    return str(config.getoption(f"lab_{name}") or config.getini(f"lab_{name}"))
