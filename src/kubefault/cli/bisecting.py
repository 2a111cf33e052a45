"""`kubefault bisect`: which release brought a bug, or fixed it."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from kubefault.cli.choosing import (
    asked_settings,
    chosen_variant,
    repeat_option,
    scenario_options,
    setting_options,
    the_one_lab,
)
from kubefault.errors import InvalidInput
from kubefault.judge.verdict import Verdict
from kubefault.progress import log
from kubefault.scenario.loader import load
from kubefault.scenario.model import Scenario
from kubefault.search.bisect import Bisection, ReleaseVerdict
from kubefault.search.flakiness import is_race, tries_for
from kubefault.search.releases import are_adjacent, ends_of, releases_for
from kubefault.search.runner import Runner
from kubefault.settings import SETTINGS

_LAB_SETTINGS = [name for name in SETTINGS if name != "kubernetes"]


def bisect_options(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--kubernetes", required=True, metavar="A..B", help="the range to search")
    repeat_option(parser, "a release")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    scenario_options(parser)
    setting_options(parser, _LAB_SETTINGS)


def bisect(options: Namespace) -> None:
    """find the two releases of Kubernetes between which a scenario's verdict changes"""
    oldest, newest = ends_of(options.kubernetes)
    variant, scenario = chosen_variant(_unpinned(load(options.scenario)), options.variant)
    lab = the_one_lab(scenario.lab.plain(), asked_settings(options, _LAB_SETTINGS))
    if len(releases := releases_for(lab, oldest, newest)) < 2:
        raise InvalidInput(f"{options.kubernetes} has fewer than two releases that are to be had")
    log.info("bisecting over %s", ", ".join(releases))
    runner = Runner(options.reports)
    prose = sys.stderr if options.json else sys.stdout

    def run(release: str) -> Verdict:
        spec = replace(lab, kubernetes=release)
        # A race need not recur at once, and is tried several times on each release anyway.
        pairs = 0 if is_race(scenario) else 1
        result = runner.run(options.scenario, variant, scenario, spec, further_pairs=pairs)
        verdict: Verdict = result["verdict"]
        print(f"{release}: {verdict}; {result['reason'].splitlines()[0]}", file=prose, flush=True)
        return verdict

    search = Bisection(run, options.repeat or tries_for(is_flaky=is_race(scenario)))
    before, after = search.change_in(releases)
    log.info("run folder: %s", runner.folder.path)
    print(_conclusion(before, after), file=prose)
    if options.json:
        trials = [asdict(trial) for trial in search.trials]
        print(json.dumps({"before": asdict(before), "after": asdict(after), "trials": trials}))


def _unpinned(variants: dict[str | None, Scenario]) -> dict[str | None, Scenario]:
    """The range replaces the scenario's own versions, so variants that differ in those are one."""
    return {
        key: s.model_copy(update={"lab": s.lab.model_copy(update={"kubernetes": []})})
        for key, s in variants.items()
    }


def _conclusion(before: ReleaseVerdict, after: ReleaseVerdict) -> str:
    old, new = before.kubernetes, after.kubernetes
    gap = "Between them lie releases that were not to be had, or gave no verdict.\n"
    return (
        f"{before.verdict} on {old}, {after.verdict} on {new}\n"
        f"{'' if are_adjacent(old, new) else gap}"
        f"https://github.com/kubernetes/kubernetes/compare/v{old}...v{new}"
    )
