"""`kubefault explore`: bugs that have no scenario yet."""

import secrets
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from kubefault.cli.choosing import (
    asked_settings,
    chosen_reports,
    chosen_variant,
    the_one_lab,
)
from kubefault.cli.searching import (
    countdown,
    pinned,
    savable_draft,
    save_each_improvement,
    search_options,
)
from kubefault.errors import InvalidInput, LabError
from kubefault.lab.flags import SETTINGS
from kubefault.progress import log
from kubefault.report.stored import StoredTrial
from kubefault.scenario.loader import load
from kubefault.scenario.yaml_source import YamlSource
from kubefault.search.catalogue import lookalikes
from kubefault.search.draft import Data
from kubefault.search.explore import Discovery, Exploration
from kubefault.search.lab_trials import LabTrials
from kubefault.search.plans import Repertoire
from kubefault.search.recorded_run import RecordedRun
from kubefault.search.shrink import Shrinker
from kubefault.search.symptoms import Trials
from kubefault.search.viable_trials import ViableTrials


def explore_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, help="the same seed gives the same plans (a new one)")
    parser.add_argument("--faults", metavar="A,B", help="only these")
    parser.add_argument(
        "--from", dest="scenario", type=Path, help="a scenario whose lab, set-up and faults to use"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a key of a file's `lab:`"
    )
    search_options(parser, budget="30m")


def explore(options: Namespace) -> None:
    """look for sequences of faults from which a node does not recover"""
    deadline = time.monotonic() + options.budget
    asked = asked_settings(options, SETTINGS)
    repertoire, lab = _search_space(options, asked)
    seed = secrets.randbelow(10**6) if options.seed is None else options.seed
    log.info("exploring with --seed %d", seed)
    recorded = RecordedRun(chosen_reports(options))
    trials = LabTrials(recorded, "explored", asked)
    search = Exploration(trials, repertoire, lab, seed)
    try:
        for finding in search.new_findings(countdown(options.budget)):
            file = recorded.folder.path / f"finding-{len(search.findings)}.yaml"
            # Half of what is left, so that one finding does not end the search.
            _report(finding, trials, countdown((deadline - time.monotonic()) / 2), file)
    finally:
        trials.close()
        print(_tally(search))
        log.info("run folder: %s", recorded.folder.path)
    if all(seen.verdict == "inconclusive" for seen in search.plans.values()):
        raise LabError("no plan gave a verdict, so nothing was explored")


def _search_space(options: Namespace, asked: Mapping[str, str]) -> tuple[Repertoire, Data]:
    start = None
    if options.scenario:
        start = savable_draft(chosen_variant(load(options.scenario), options.variant)[1])
    lab = start.head.get("lab", {}) if start else {}
    for setting in options.set:
        key, _, value = setting.partition("=")
        if len(documents := YamlSource(value, f"--set {key}").documents) != 1:
            raise InvalidInput(f"--set {setting}: expected KEY=VALUE")
        lab = lab | {key: documents[0]}
    spec = the_one_lab(lab, asked)
    repertoire = Repertoire.for_distro(spec.distro, spec.runtime)
    if start:
        repertoire = repertoire.of_scenario(start)
    if options.faults:
        repertoire = repertoire.only([name.strip() for name in options.faults.split(",")])
    return repertoire, pinned(lab, asked)


def _report(finding: Discovery, trials: Trials, has_time: Callable[[], bool], file: Path) -> None:
    check, evidence = next(iter(finding.seen.evidence.items()))
    shrinker = Shrinker(
        ViableTrials(trials), finding.draft, finding.seen, check, is_flaky=finding.is_flaky
    )
    save_each_improvement(shrinker, has_time, file)
    alike = lookalikes(StoredTrial(finding.seen.folder), shrinker.best)
    print(f"{file}\n  {check}: {evidence}\n  after {', '.join(shrinker.best.faults)}")
    if not shrinker.is_finished:
        print("  not fully shrunk: `kubefault shrink` goes on")
    print(f"  looks like {', '.join(alike) or 'no known bug'}", flush=True)


def _tally(search: Exploration) -> str:
    verdicts = Counter(seen.verdict for seen in search.plans.values())
    lines = [
        f"plans: {len(search.plans)}" + "".join(f", {n} {v}" for v, n in verdicts.items()),
        f"findings: {len(search.findings)}; false alarms: {search.false_alarms}",
    ]
    for number, finding in enumerate(search.findings.values(), 1):
        lines.append(f"finding-{number}: in {finding.count} of the plans")
    return "\n".join(lines)
