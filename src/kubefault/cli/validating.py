"""`kubefault validate`: all that can be known of scenarios without a VM."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from kubefault.cli.choosing import asked_settings, setting_options
from kubefault.errors import InvalidInput
from kubefault.scenario.loader import ScenarioFile, read
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.sniff import SUFFIXES, is_scenario
from kubefault.scenario.users_files import project_setup

# Like hidden folders and virtual environments, pytest does not look into these.
_PASSED_OVER = {"build", "dist", "node_modules", "venv"}


def validate_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="files, or folders to search (here)"
    )
    setting_options(parser, ["setup"])


def validate(options: Namespace) -> None:
    """check scenario files, or all of those in a folder"""
    setup = asked_settings(options, ["setup"]).get("setup")
    project = project_setup(Path(setup)) if setup else NodeSetup()
    paths = dict.fromkeys(file for path in options.paths or [Path()] for file in _files_at(path))
    problems = []
    for path in paths:
        try:
            file = read(path, project)
        except InvalidInput as error:
            file = ScenarioFile(errors=[str(error)])
        if file.errors:
            problems.append("\n".join(file.errors))
        else:
            print(f"{path}: valid, {len(file.variants)} test{'s' * (len(file.variants) > 1)}")
        for warning in file.warnings:
            print(f"warning: {warning}")
    if problems:
        raise InvalidInput("\n".join([f"{len(problems)} of {len(paths)} not valid", *problems]))


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := list(_scenarios_below(path))):
        raise InvalidInput(f"{path} has no scenario: no YAML or JSON file with the key `kubefault`")
    return found


def _scenarios_below(top: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if _is_searched(Path(parent, name)))
        files = (Path(parent, name) for name in sorted(names))
        yield from (file for file in files if file.suffix.lower() in SUFFIXES and is_scenario(file))


def _is_searched(folder: Path) -> bool:
    is_foreign = folder.name in _PASSED_OVER or (folder / "pyvenv.cfg").exists()
    return not (is_foreign or folder.name.startswith("."))
