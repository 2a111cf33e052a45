"""The flags that choose a lab, for the commands that take one."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from pydantic import ValidationError

from kubefault.errors import InvalidInput
from kubefault.scenario.requirements import Requirements
from kubefault.schema import first_problem
from kubefault.settings import SETTINGS, LabSpec, checked


def setting_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        parser.add_argument(f"--{name}", f"--lab-{name}", help=SETTINGS[name])


def asked_settings(options: Namespace, names: Iterable[str]) -> dict[str, str]:
    return checked({name: value for name in names if (value := getattr(options, name))})


def lab_options(parser: ArgumentParser) -> None:
    setting_options(parser, SETTINGS)
    parser.add_argument("--nodes", type=int, default=1, help="how many (1)")


def chosen_lab(options: Namespace) -> LabSpec:
    asked = asked_settings(options, SETTINGS)
    try:
        placement, *others = Requirements(nodes=options.nodes).placements(asked)
    except ValidationError as error:
        raise InvalidInput(first_problem(error)[1]) from None
    if others:
        raise InvalidInput("--kubernetes: a lab has one version")
    return placement.spec
