"""What `shrink` and `explore` share: a budget, and a file that is saved as it gets better."""

import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kubefault.cli.choosing import (
    scenario_options,
    setting_options,
    the_one_lab,
)
from kubefault.errors import InvalidInput
from kubefault.lab.flags import SETTINGS
from kubefault.scenario.loader import PLACEHOLDER
from kubefault.scenario.model import Scenario
from kubefault.scenario.requirements import Requirements
from kubefault.schema import Seconds, first_problem
from kubefault.search.draft import Data, Draft
from kubefault.search.shrink import Shrinker


def search_options(parser: ArgumentParser, budget: str) -> None:
    def duration(text: str) -> float:
        try:
            return TypeAdapter[float](Seconds).validate_python(text)
        except ValidationError as error:
            raise ArgumentTypeError(first_problem(error)[1]) from None

    parser.add_argument(
        "--budget", type=duration, default=budget, help=f"no trial starts after this ({budget})"
    )
    scenario_options(parser)
    setting_options(parser, SETTINGS)


def savable_draft(scenario: Scenario) -> Draft:
    draft = Draft.of(scenario)
    if found := PLACEHOLDER.search(draft.text):
        raise InvalidInput(f"a step's file has the text {found[0]}, which a scenario cannot hold")
    return draft


def pinned(lab: Data, asked: Mapping[str, str]) -> Data:
    """So that plain `pytest` runs the saved file where it was seen to fail."""
    spec = the_one_lab(lab, asked)
    pins: Data = {"distro": spec.distro, "kubernetes": spec.kubernetes}
    if "os" in asked:
        pins["os"] = spec.os
    if spec.runtime_version:
        pins["runtime"] = spec.runtime_version
    if "oci_runtime" in asked:
        pins["oci_runtime"] = spec.oci_runtime
    return Requirements.model_validate(lab).plain() | pins


def countdown(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() < deadline


def save_each_improvement(shrinker: Shrinker, has_time: Callable[[], bool], file: Path) -> None:
    for draft in chain([shrinker.best], shrinker.improvements(has_time)):
        try:
            file.write_text(draft.text, "utf-8")
        except OSError as error:
            raise InvalidInput(f"cannot write {file}: {error.strerror}") from error
