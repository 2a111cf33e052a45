"""`kubefault bisect`: which release brought a bug, or fixed it."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from kubefault.cli.choosing import asked_settings, setting_options
from kubefault.errors import InvalidInput, unknown_word
from kubefault.progress import log
from kubefault.scenario.loader import load
from kubefault.scenario.model import Scenario
from kubefault.search.bisect import HOLDS_IF_FLAKY, Bisection, Outcome
from kubefault.search.releases import are_adjacent, ends_of, releases_for
from kubefault.search.runner import Runner
from kubefault.settings import SETTINGS
from kubefault.verdict import Verdict

_LAB_SETTINGS = [name for name in SETTINGS if name != "kubernetes"]


def bisect_options(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--kubernetes", required=True, metavar="A..B", help="the range to search")
    parser.add_argument("--variant", help="which, if the file has several")
    parser.add_argument(
        "--repeat", type=int, metavar="N", help="trials that a release must hold (1; 3 for a race)"
    )
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    parser.add_argument(
        "--reports", type=Path, default=Path("reports"), help="the folder for runs (reports)"
    )
    setting_options(parser, _LAB_SETTINGS)


def bisect(options: Namespace) -> None:
    """find the two releases of Kubernetes between which a scenario's verdict changes"""
    if options.repeat is not None and options.repeat < 1:
        raise InvalidInput("--repeat must be at least 1")
    oldest, newest = ends_of(options.kubernetes)
    variant, scenario = _chosen(load(options.scenario), options.variant)
    [placement] = scenario.lab.placements(asked_settings(options, _LAB_SETTINGS))
    if placement.obstacle:
        raise InvalidInput(f"{options.scenario} {placement.obstacle}")
    if len(releases := releases_for(placement.spec, oldest, newest)) < 2:
        raise InvalidInput(f"{options.kubernetes} has fewer than two releases that are to be had")
    log.info("bisecting over %s", ", ".join(releases))
    runner = Runner(options.reports)
    prose = sys.stderr if options.json else sys.stdout

    def run(release: str) -> Verdict:
        spec = replace(placement.spec, kubernetes=release)
        result = runner.run(options.scenario, variant, scenario, spec)
        verdict: Verdict = result["verdict"]
        print(f"{release}: {verdict}; {result['reason'].splitlines()[0]}", file=prose, flush=True)
        return verdict

    is_race = any(bug.sometimes for bug in scenario.reproduces)
    search = Bisection(run, options.repeat or (HOLDS_IF_FLAKY if is_race else 1))
    before, after = search.change_in(releases)
    log.info("run folder: %s", runner.folder.path)
    print(_conclusion(before, after), file=prose)
    if options.json:
        trials = [asdict(trial) for trial in search.trials]
        print(json.dumps({"before": asdict(before), "after": asdict(after), "trials": trials}))


def _chosen(variants: dict[str | None, Scenario], name: str | None) -> tuple[str | None, Scenario]:
    """The range replaces the scenario's own versions, so variants that differ in those are one."""
    unpinned = {
        key: s.model_copy(update={"lab": s.lab.model_copy(update={"kubernetes": []})})
        for key, s in variants.items()
    }
    names = [key for key in variants if key]
    if name is not None:
        if name not in names:
            raise InvalidInput(unknown_word("variant", name, names))
        return name, unpinned[name]
    first, *others = unpinned.values()
    if any((other.lab, other.steps) != (first.lab, first.steps) for other in others):
        raise InvalidInput(f"choose with --variant: {', '.join(names)}")
    return next(iter(unpinned)), first


def _conclusion(before: Outcome, after: Outcome) -> str:
    old, new = before.kubernetes, after.kubernetes
    gap = "Between them lie releases that were not to be had, or gave no verdict.\n"
    return (
        f"{before.verdict} on {old}, {after.verdict} on {new}\n"
        f"{'' if are_adjacent(old, new) else gap}"
        f"https://github.com/kubernetes/kubernetes/compare/v{old}...v{new}"
    )
