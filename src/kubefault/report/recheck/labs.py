"""Whether a stored trial ran on a lab that an edited scenario would get."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kubefault.errors import InvalidInput
from kubefault.judge.history import Began
from kubefault.lab.placement import Placement, placements
from kubefault.lab.setting_up import record_of
from kubefault.report.stored import StoredTest
from kubefault.scenario.loader import read
from kubefault.scenario.model import Scenario
from kubefault.setup.contents import Files, Images, Provision
from kubefault.setup.programs import OwnBinaries, RuntimeRelease

_CHOICES = ("provider", "os", "distro", "kubernetes", "oci_runtime")


def placement_like(began: Began, scenario: Scenario, asked: Mapping[str, str]) -> Placement:
    """Where the scenario would run with the flags that choose the trial's lab."""
    flags = {name: began.lab[name] for name in _CHOICES if name in began.lab}
    if runtime := (began.settings or {}).get(RuntimeRelease.key):
        flags["runtime"] = runtime
    return placements(scenario.lab, {**asked, **flags}, replaced=scenario.replaced)[0]


def lab_difference(test: StoredTest, began: Began, scenario: Scenario, place: Placement) -> str:
    if place.obstacle:
        return f"the scenario {place.obstacle}"
    if began.settings is None:
        return "" if _has_the_same_lab(test, scenario) else "the run did not record its set-up"
    new = json.loads(json.dumps(place.spec.departures))
    # Those come from a flag, and not from the scenario.
    old = {key: value for key, value in began.settings.items() if key != OwnBinaries.key}
    if keys := sorted(key for key in new.keys() | old.keys() if new.get(key) != old.get(key)):
        return f"the run had another `{'`, `'.join(keys)}`"
    inputs = {ran.key: ran.inputs for ran in began.setup or ()}
    for step in place.spec.steps:
        # An image that has a name would have to be pulled.
        is_local = isinstance(step, Images) and all(isinstance(each, Path) for each in step.root)
        is_users = is_local or isinstance(step, Files | Provision)
        if is_users and record_of(step, precedes_install=False).inputs != inputs.get(step.key):
            return f"the files of its `{step.key}` are not the run's"
    return ""


def _has_the_same_lab(test: StoredTest, scenario: Scenario) -> bool:
    with suppress(InvalidInput):
        if test.folder:
            old = read(test.folder / "scenario.yaml.txt").variants.get(test.result["variant"])
            return old is not None and old.lab == scenario.lab
    return False
