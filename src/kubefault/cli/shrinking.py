"""`kubefault shrink`: the least that it takes to see a bug."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from kubefault.cli.choosing import (
    asked_settings,
    chosen_reports,
    chosen_variant,
    repeat_option,
)
from kubefault.cli.searching import (
    countdown,
    pinned,
    savable_draft,
    save_each_improvement,
    search_options,
)
from kubefault.errors import InvalidInput, unknown_word
from kubefault.lab.flags import SETTINGS
from kubefault.progress import log
from kubefault.scenario.loader import load
from kubefault.search.flakiness import HOLDS_IF_FLAKY, is_race
from kubefault.search.lab_trials import LabTrials
from kubefault.search.recorded_run import RecordedRun
from kubefault.search.shrink import NothingToShrink, Shrinker, first_violation
from kubefault.search.viable_trials import ViableTrials


def shrink_options(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", type=Path, help="a file that fails")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new file")
    parser.add_argument("--check", help="the one that must go on failing (the first that does)")
    repeat_option(parser, "a smaller scenario")
    search_options(parser, budget="1h")


def shrink(options: Namespace) -> None:
    """make a failing scenario as small as it can be"""
    has_time = countdown(options.budget)
    _, scenario = chosen_variant(load(options.scenario), options.variant)
    draft, asked = savable_draft(scenario), asked_settings(options, SETTINGS)
    draft = draft.with_lab(pinned(draft.head.get("lab", {}), asked))
    if options.check and options.check not in draft.checks:
        raise InvalidInput(unknown_word("check", options.check, draft.checks))
    if options.out.exists() or not options.out.parent.is_dir():
        raise InvalidInput(f"--out {options.out} should be a new file in a folder that exists")

    recorded = RecordedRun(chosen_reports(options))
    with closing(LabTrials(recorded, options.scenario.stem, asked)) as trials:
        seen, was_missed = first_violation(trials.confirm, draft, options.repeat or HOLDS_IF_FLAKY)
        if (check := options.check or next(iter(seen.evidence))) not in seen.evidence:
            raise NothingToShrink(f"{check} did not fail; {', '.join(seen.evidence)} did")
        is_flaky = was_missed or is_race(scenario)
        shrinker = Shrinker(
            ViableTrials(trials), draft, seen, check, is_flaky=is_flaky, tries=options.repeat or 0
        )
        save_each_improvement(shrinker, has_time, options.out)
    log.info("run folder: %s", recorded.folder.path)
    print(f"{options.out} has {len(shrinker.best.steps)} of the {len(draft.steps)} steps")
    if not shrinker.is_finished:
        print("The budget ran out; shrink that file to go on.")
