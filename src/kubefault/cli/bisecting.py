"""`kubefault bisect`: which release brought a bug, or fixed it."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from kubefault.cli.choosing import (
    asked_settings,
    chosen_reports,
    chosen_variant,
    repeat_option,
    scenario_options,
    setting_options,
    the_one_lab,
)
from kubefault.errors import InvalidInput
from kubefault.judge.verdict import Verdict
from kubefault.lab.flags import SETTINGS
from kubefault.progress import log
from kubefault.scenario.loader import load
from kubefault.scenario.model import Scenario
from kubefault.search.bisect import Bisection, ReleaseVerdict
from kubefault.search.flakiness import is_race, tries_for
from kubefault.search.recorded_run import RecordedRun, job_of
from kubefault.search.releases import are_adjacent, ends_of, releases_for

_RANGES = ("kubernetes", "runtime")
_KUBERNETES = "https://github.com/kubernetes/kubernetes"


def bisect_options(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", type=Path, help="the file to try on each version")
    for name in _RANGES:
        text = "the range to search, or one version to keep to"
        parser.add_argument(f"--{name}", f"--lab-{name}", metavar="A..B", help=text)
    repeat_option(parser, "a release")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    scenario_options(parser)
    setting_options(parser, [name for name in SETTINGS if name not in _RANGES])


def bisect(options: Namespace) -> None:
    """find the two releases, of Kubernetes or the runtime, between which a verdict changes"""
    setting = _ranged(options)
    oldest, newest = ends_of(setting, versions := getattr(options, setting))
    variant, scenario = chosen_variant(_unpinned(load(options.scenario), setting), options.variant)
    lab = the_one_lab(scenario.lab.plain(), asked_settings(options, SETTINGS.keys() - {setting}))
    if len(releases := releases_for(lab, setting, oldest, newest)) < 2:
        raise InvalidInput(f"{versions} has fewer than two releases that are to be had")
    log.info("bisecting over %s", ", ".join(releases))
    recorded = RecordedRun(chosen_reports(options))
    prose = sys.stderr if options.json else sys.stdout

    def run(release: str) -> Verdict:
        is_runtime = setting == "runtime"
        spec = (
            replace(lab, runtime_version=release)
            if is_runtime
            else replace(lab, kubernetes=release)
        )
        # A race need not recur at once, and is tried several times on each release anyway.
        pairs = 0 if is_race(scenario) else 1
        result = recorded.conclude(job_of(options.scenario, variant, scenario, spec), pairs)
        verdict = result["verdict"]
        print(f"{release}: {verdict}; {result['reason'].splitlines()[0]}", file=prose, flush=True)
        return verdict

    search = Bisection(run, options.repeat or tries_for(is_flaky=is_race(scenario)))
    before, after = search.change_in(releases)
    log.info("run folder: %s", recorded.folder.path)
    repository = lab.parts.runtime.repository if setting == "runtime" else _KUBERNETES
    print(_conclusion(before, after, repository), file=prose)
    if options.json:
        before_, after_, *trials = [
            {setting: trial.release, "verdict": trial.verdict}
            for trial in (before, after, *search.trials)
        ]
        print(json.dumps({"before": before_, "after": after_, "trials": trials}))


def _ranged(options: Namespace) -> str:
    given = [name for name in _RANGES if getattr(options, name)]
    ranged = [name for name in given if ".." in getattr(options, name)] or given
    if len(ranged) != 1:
        raise InvalidInput("give a range to one of --kubernetes and --runtime")
    return ranged[0]


def _unpinned(variants: dict[str | None, Scenario], setting: str) -> dict[str | None, Scenario]:
    """The range replaces the scenario's own versions, so variants that differ in those are one."""
    return {
        key: s.model_copy(update={"lab": s.lab.model_copy(update={setting: []})})
        for key, s in variants.items()
    }


def _conclusion(before: ReleaseVerdict, after: ReleaseVerdict, repository: str) -> str:
    old, new = before.release, after.release
    gap = "Between them lie releases that were not to be had, or gave no verdict.\n"
    return (
        f"{before.verdict} on {old}, {after.verdict} on {new}\n"
        f"{'' if are_adjacent(old, new) else gap}"
        f"{repository}/compare/v{old}...v{new}"
    )
