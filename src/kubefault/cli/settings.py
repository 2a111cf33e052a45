"""The project's `lab_*` settings, as pytest would find them from the working folder."""

from pathlib import Path

import pytest

from kubefault.errors import InvalidInput
from kubefault.lab.flags import SETTINGS


def project_settings() -> dict[str, str]:
    """Those that are set, and always `reports`. The two that are paths are absolute."""
    try:
        config = pytest.Config.fromdictargs({}, ["--noconftest", "--capture=no", "-o", "addopts="])
    except pytest.UsageError as error:
        raise InvalidInput(str(error)) from None
    names = [*SETTINGS, "reports"]
    found = {"reports": "reports"} | {n: v for n in names if (v := config.getini(f"lab_{n}"))}
    paths = found.keys() & {"setup", "reports"}
    return found | {name: str(config.rootpath / Path(found[name]).expanduser()) for name in paths}


def project_reports() -> Path:
    """Relative if it is below the working folder, because it is printed."""
    folder, here = Path(project_settings()["reports"]), Path.cwd()
    return folder.relative_to(here) if folder.is_relative_to(here) else folder
