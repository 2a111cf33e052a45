"""The `kubefault` command."""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import NoReturn

from kubefault.cli import (
    bisecting,
    choosing,
    exploring,
    labs,
    projects,
    reports,
    shrinking,
    sweeping,
    upkeep,
)
from kubefault.cli.doctor import doctor, doctor_options
from kubefault.cli.faults import faults, faults_options
from kubefault.cli.rechecking import recheck, recheck_options
from kubefault.cli.settings import project_settings
from kubefault.cli.validating import validate, validate_options
from kubefault.errors import InvalidInput, KubefaultError
from kubefault.host.bundled import SCENARIOS
from kubefault.host.signals import sigterm_as_ctrl_c
from kubefault.lab.flags import SETTINGS, flag_of
from kubefault.progress import log

Action = Callable[[argparse.Namespace], None]
Options = Callable[[argparse.ArgumentParser], None]

# A command has its function's name, and its docstring as help.
_COMMANDS: dict[Action, Options] = {
    projects.init: projects.init_options,
    validate: validate_options,
    recheck: recheck_options,
    projects.schema: lambda _: None,
    faults: faults_options,
    labs.up: choosing.lab_options,
    labs.ssh: labs.ssh_options,
    labs.down: labs.down_options,
    reports.report: reports.report_options,
    reports.export: reports.export_options,
    bisecting.bisect: bisecting.bisect_options,
    shrinking.shrink: shrinking.shrink_options,
    exploring.explore: exploring.explore_options,
    sweeping.sweep: sweeping.sweep_options,
    doctor: doctor_options,
    upkeep.gc: upkeep.gc_options,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    known, rest = parser.parse_known_args(arguments)
    options = known if known.command == "run" else parser.parse_args(arguments)
    log.setLevel(logging.INFO)
    log.addHandler(progress := logging.StreamHandler())
    try:
        if options.command == "run":
            _run(rest)
        with sigterm_as_ctrl_c():
            options.action(options)
    except KubefaultError as error:
        print(f"kubefault: {error}", file=sys.stderr)
        return 2 if isinstance(error, InvalidInput) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(progress)
    return 0


def _run(arguments: Sequence[str]) -> NoReturn:
    """pytest looks for an ini file above the bundled scenarios, where the project's is not."""
    has_own_file = any(word.startswith(("-c", "--config-file")) for word in arguments)
    settings = {} if has_own_file else project_settings()
    defaults = [f"--override-ini=lab_{name}={value}" for name, value in settings.items()]
    pytest = [sys.executable, "-m", "pytest", str(SCENARIOS), "--rootdir=."]
    os.execv(sys.executable, [*pytest, *defaults, *arguments])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kubefault", description=__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=version("kubefault"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "run",
        help="run the bundled scenarios; takes pytest's options",
        usage="kubefault run [-h] [PYTEST OPTION ...]",
        description="Run the scenarios that come with kubefault. Your own run with plain `pytest`.",
        epilog=_run_help(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    for action, add_options in _COMMANDS.items():
        command = commands.add_parser(
            action.__name__, help=action.__doc__, description=action.__doc__, allow_abbrev=False
        )
        command.set_defaults(action=action)
        add_options(command)
    return parser


def _run_help() -> str:
    sections = {
        "choosing scenarios": {
            "--collect-only -q": "list them, and run nothing",
            "-m MARK": "those with a mark, such as refresh",
            "-k WORD": "those with a word in their name, such as cpuset",
        },
        "choosing a lab": {f"--lab-{flag_of(name)} VALUE": text for name, text in SETTINGS.items()},
    }
    lines = []
    for heading, options in sections.items():
        lines += [f"{heading}:", *(f"  {flag:<25}{text}" for flag, text in options.items()), ""]
    return "\n".join([*lines, "Every option goes to pytest; `pytest --help` lists the others."])
