"""`kubefault up`, `ssh` and `down`: a lab to look around in."""

import os
from argparse import ArgumentParser, Namespace

from kubefault.cli.choosing import chosen_lab
from kubefault.lab.snapshot import LabSnapshot
from kubefault.providers.kept import kept_lab


def up(options: Namespace) -> None:
    """start a lab, and leave it running"""
    with LabSnapshot(chosen_lab(options)).restore() as cluster:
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
    parser.add_argument("node", nargs="?", default="node1", help="which node (node1)")
    parser.add_argument("-c", "--command", help="run this instead of a shell")


def ssh(options: Namespace) -> None:
    """log in to a node of a running lab, as root"""
    command = kept_lab(options.lab).ssh_command(options.node)
    # The login shell of a guest that was built here is dash, which is no place for a person.
    remote = ["--", options.command] if options.command else ["-t", "exec bash --login"]
    os.execv(command[0], [*command, *remote])
