"""`kubefault up`, `ssh` and `down`: a lab to look around in."""

import os
from argparse import ArgumentParser, Namespace

from pydantic import ValidationError

from kubefault.errors import InvalidInput
from kubefault.lab.template import Template
from kubefault.providers.kept import kept_lab
from kubefault.scenario.requirements import Requirements
from kubefault.schema import first_problem
from kubefault.settings import SETTINGS, checked


def up_options(parser: ArgumentParser) -> None:
    for name, description in SETTINGS.items():
        parser.add_argument(f"--{name}", f"--lab-{name}", help=description)
    parser.add_argument("--nodes", type=int, default=1, help="how many (1)")


def up(options: Namespace) -> None:
    """start a lab, and leave it running"""
    asked = checked({name: value for name in SETTINGS if (value := getattr(options, name))})
    try:
        placement, *others = Requirements(nodes=options.nodes).placements(asked)
    except ValidationError as error:
        raise InvalidInput(first_problem(error)[1]) from None
    if others:
        raise InvalidInput("--kubernetes: a lab has one version")
    with Template(placement.spec).restore() as cluster:
        print(cluster.keep().directions)


def down_options(parser: ArgumentParser) -> None:
    parser.add_argument("--lab", help="its name, if several are running")


def down(options: Namespace) -> None:
    """end a running lab"""
    lab = kept_lab(options.lab)
    lab.shut_down()
    print(f"{lab.name} is down")


def ssh_options(parser: ArgumentParser) -> None:
    down_options(parser)
    parser.add_argument("node", nargs="?", default="node1")
    parser.add_argument("-c", "--command", help="run this instead of a shell")


def ssh(options: Namespace) -> None:
    """log in to a node of a running lab, as root"""
    command = kept_lab(options.lab).ssh_command(options.node)
    # The login shell of a guest that was built here is dash, which is no place for a person.
    remote = ["--", options.command] if options.command else ["-t", "exec bash --login"]
    os.execv(command[0], [*command, *remote])
