"""The flags that several commands share: a lab, a variant, the folder for runs."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from kubefault.cli.settings import project_reports, project_settings
from kubefault.errors import InvalidInput, unknown_word
from kubefault.lab.flags import SETTINGS, checked, flag_of
from kubefault.lab.placement import placements
from kubefault.lab.spec import LabSpec
from kubefault.progress import log
from kubefault.scenario.model import Scenario
from kubefault.scenario.requirements import Requirements
from kubefault.schema import first_problem


def reports_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reports", type=Path, help="the folder for runs (lab_reports, or reports)"
    )


def chosen_reports(options: Namespace) -> Path:
    return Path(options.reports or project_reports())


def scenario_options(parser: ArgumentParser) -> None:
    """For a command that runs one variant of a file, many times."""
    parser.add_argument("--variant", help="which, if the file has several")
    reports_option(parser)


def repeat_option(parser: ArgumentParser, candidate: str) -> None:
    def count(text: str) -> int:
        if not (text.isdecimal() and int(text) > 0):
            raise ArgumentTypeError(f"{text!r} is not a number of trials, 1 or more")
        return int(text)

    parser.add_argument(
        "--repeat",
        type=count,
        metavar="N",
        help=f"trials in which {candidate} gets to fail (1; 3 for a race)",
    )


def chosen_variant(
    variants: Mapping[str | None, Scenario], name: str | None
) -> tuple[str | None, Scenario]:
    """No name is needed where they all do the same."""
    names = [key for key in variants if key]
    if name is not None:
        if name not in names:
            raise InvalidInput(unknown_word("variant", name, names))
        return name, variants[name]
    first, *others = variants.values()
    if any((other.lab, other.steps) != (first.lab, first.steps) for other in others):
        raise InvalidInput(f"choose with --variant: {', '.join(names)}")
    return next(iter(variants)), first


def setting_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        parser.add_argument(f"--{flag_of(name)}", f"--lab-{flag_of(name)}", help=SETTINGS[name])


def asked_settings(options: Namespace, names: Collection[str]) -> dict[str, str]:
    """The flags, and else the project's settings: another lab would answer another question."""
    flags = {name: value for name in names if (value := getattr(options, name))}
    defaults = {n: v for n, v in project_settings().items() if n in names and n not in flags}
    for name in sorted(defaults.keys() & {"kubernetes", "runtime"}):
        first, _, others = defaults[name].partition(",")
        if others:
            log.info("lab_%s lists several versions; this is for the first, %s", name, first)
            defaults[name] = first
    return checked(defaults | flags)


def lab_options(parser: ArgumentParser) -> None:
    setting_options(parser, SETTINGS)
    parser.add_argument("--nodes", type=int, default=1, help="how many (1)")


def chosen_lab(options: Namespace) -> LabSpec:
    return the_one_lab({"nodes": options.nodes}, asked_settings(options, SETTINGS))


def the_one_lab(lab: Mapping[str, object], asked: Mapping[str, str]) -> LabSpec:
    """`lab` is as in a scenario file."""
    try:
        placement, *others = placements(Requirements.model_validate(lab), asked)
    except ValidationError as error:
        raise InvalidInput(first_problem(error)[1]) from None
    if others:
        raise InvalidInput("a lab has one version of Kubernetes, and one of its runtime")
    if placement.obstacle:
        raise InvalidInput(f"the scenario {placement.obstacle}")
    return placement.spec
