"""The `kubefault` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from kubefault.bundled import SCENARIOS
from kubefault.cli.faults import describe_faults


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="kubefault", description=__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=version("kubefault"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("faults", help="list the faults and their parameters")
    commands.add_parser(
        "run", add_help=False, help="run the bundled scenarios; takes pytest's options"
    )
    known, rest = parser.parse_known_args(arguments)
    if known.command == "run":
        command = [sys.executable, "-m", "pytest", str(SCENARIOS), "--rootdir=.", *rest]
        os.execv(sys.executable, command)
    parser.parse_args(arguments)
    print(describe_faults())
    return 0
