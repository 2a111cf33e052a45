"""`kubefault sweep`: a scenario that strikes at each distinct moment of another."""

import re
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from kubefault.cli.choosing import (
    asked_settings,
    chosen_reports,
    chosen_variant,
    scenario_options,
    setting_options,
    the_one_lab,
)
from kubefault.cli.searching import pinned, savable_draft
from kubefault.errors import InvalidInput, KubefaultError, unknown_word
from kubefault.lab.flags import SETTINGS
from kubefault.progress import log
from kubefault.run.plan import Plan
from kubefault.run.results import Identity
from kubefault.run.runner import Job
from kubefault.scenario.loader import load
from kubefault.scenario.model import MOST_PARTS, Scenario
from kubefault.scenario.steps import FaultStep
from kubefault.scenario.yaml_source import YamlSource
from kubefault.schema import first_problem
from kubefault.search.draft import Data, Draft
from kubefault.search.moments import EFFECTS, at_most, leading_functions, moments_in
from kubefault.search.recorded_run import RecordedRun
from kubefault.search.sweep import bundled_workloads, swept, trap_step
from kubefault.search.tracing import Tracer


def sweep_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scenario", help=f"a file with no fault, or one of: {', '.join(bundled_workloads())}"
    )
    parser.add_argument(
        "--process", required=True, help="kubelet, runtime, shim, runc or another Go program"
    )
    parser.add_argument("--out", type=Path, required=True, help="the scenario file to write")
    parser.add_argument(
        "--fault",
        default="kill-process",
        help="its name, or its step, as in '{fault: fill-disk, of: inodes}' (kill-process)",
    )
    parser.add_argument("--match", default="", metavar="REGEX", help="only functions that match")
    parser.add_argument(
        "--most",
        type=int,
        default=80,
        metavar="N",
        help="keep those whose functions are entered least often (80)",
    )
    parser.add_argument(
        "--from", dest="start", type=int, metavar="STEP", help="the steps before it are set-up (1)"
    )
    scenario_options(parser)
    setting_options(parser, SETTINGS)


def sweep(options: Namespace) -> None:
    """write a scenario that strikes at each distinct moment of another"""
    asked = asked_settings(options, SETTINGS)
    draft, start = _what_to_sweep(options)
    fault, node = _checked_fault(options)
    _check_the_rest(options)
    lab = draft.head.get("lab", {})
    identity = Identity(Path(options.scenario).stem, None, the_one_lab(lab, asked))
    plan = Plan(Scenario.model_validate(draft.data).steps)

    run = RecordedRun(chosen_reports(options))
    tracer = Tracer(run, options.process, node, start)
    first = tracer.trace(Job(replace(identity, variant="first-trace"), plan), EFFECTS)
    if not (leading := leading_functions(first, options.match)):
        which = "function that matches" if options.match else "function"
        raise KubefaultError(f"no {which} of the {options.process} did anything lasting")
    again = Job(replace(identity, variant="second-trace"), plan)
    second = tracer.trace(again, EFFECTS + leading, is_second=True)
    if not (found := moments_in(first, second)):
        raise KubefaultError("no moment came in both of two runs")
    moments = at_most(options.most, found)

    result = swept(draft.with_lab(pinned(lab, asked)), start, fault, options.process, moments)
    try:
        options.out.write_text(result.text, "utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot write {options.out}: {error.strerror}") from error
    log.info("run folder: %s", run.folder.path)
    print(f"{options.out}: {len(moments)} of {len(found)} moments; run them with pytest")


def _what_to_sweep(options: Namespace) -> tuple[Draft, int]:
    """And the index of the step before which the trap is set."""
    if workload := bundled_workloads().get(options.scenario):
        draft, start = workload.draft, workload.start
    elif not Path(options.scenario).suffix and not Path(options.scenario).exists():
        raise InvalidInput(unknown_word("workload", options.scenario, bundled_workloads()))
    else:
        _, scenario = chosen_variant(load(Path(options.scenario)), options.variant)
        for number, step in enumerate(scenario.steps, 1):
            if step.is_cause:
                raise InvalidInput(f"step {number} ({step.title}) is a fault; a sweep adds its own")
            if step.round:
                raise InvalidInput("a sweep is of one round; take the steps out of their `repeat`")
        draft, start = replace(savable_draft(scenario), reproduces=()), 1
    start = start if options.start is None else options.start
    if not 1 <= start <= len(draft.steps):
        raise InvalidInput(f"--from takes a step's number, from 1 to {len(draft.steps)}")
    return draft, start - 1


def _checked_fault(options: Namespace) -> tuple[Data, str]:
    """And the node on which it strikes."""
    [written, *_] = YamlSource(options.fault, "--fault").documents or [None]
    fault = written if isinstance(written, dict) else {"fault": options.fault}
    try:
        return fault, FaultStep.parse(trap_step(fault, options.process, "f")).node
    except ValidationError as error:
        raise InvalidInput(f"--fault: {first_problem(error)[1]}") from None


def _check_the_rest(options: Namespace) -> None:
    """Before minutes of tracing."""
    if not 1 <= options.most <= MOST_PARTS:
        raise InvalidInput(f"--most takes a number from 1 to {MOST_PARTS}")
    if options.out.exists():
        raise InvalidInput(f"{options.out} exists")
    if not options.out.parent.is_dir():
        raise InvalidInput(f"there is no folder {options.out.parent}")
    try:
        re.compile(options.match)
    except re.error as error:
        raise InvalidInput(
            f"--match: {options.match!r} is not a regular expression: {error}"
        ) from None
