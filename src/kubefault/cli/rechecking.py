"""`kubefault recheck`: edited checks and signatures, against a run that is on disk."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

from kubefault.cli.choosing import asked_settings, setting_options
from kubefault.errors import InvalidInput, KubefaultError, unknown_word
from kubefault.judge.history import Checked, KnownBug
from kubefault.judge.proofs import violations
from kubefault.judge.verdict import Judgement
from kubefault.report import recheck as judging
from kubefault.report.recheck import Comparison, Recheck
from kubefault.report.recheck.recording import Unobserved
from kubefault.report.stored import StoredTest, find_runs, load_run
from kubefault.scenario.loader import load
from kubefault.scenario.model import Scenario

_NEEDS_A_RUN = "needs a new run"


def recheck_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "run", type=Path, help="a run's folder, such as reports/latest, or one test's in it"
    )
    parser.add_argument("scenario", type=Path, help="the edited file")
    parser.add_argument("--variant", help="only this one (all that the run has)")
    setting_options(parser, ["setup"])


def recheck(options: Namespace) -> None:
    """judge edited checks and signatures against a stored run, with no VM"""
    variants, asked = load(options.scenario), asked_settings(options, ["setup"])
    attempts = _attempts_at(options.run, options.scenario.stem)
    if options.variant:
        if options.variant not in variants:
            raise InvalidInput(unknown_word("variant", options.variant, filter(None, variants)))
        attempts = [test for test in attempts if test.result["variant"] == options.variant]
    outcomes = []
    for before, test in zip([None, *attempts], attempts, strict=False):
        if not test.retried and (scenario := _variant_of(test, variants)):
            lost = before.trial() if before and before.retried else None
            found = judging.recheck(test, scenario, asked, violations(lost.history) if lost else ())
            print(*_lines(test, found), "", sep="\n", flush=True)
            outcomes.append(found.outcome)
    if not outcomes:
        raise InvalidInput(f"{options.run} has no test of these variants of {options.scenario}")
    ran = {test.result["variant"] for test in attempts}
    if not options.variant and (absent := [name for name in variants if name and name not in ran]):
        print(f"variants that are not in this run: {', '.join(absent)}")
    open_ = sum(isinstance(outcome, Unobserved) for outcome in outcomes)
    red = sum(isinstance(outcome, Judgement) and not outcome.is_green for outcome in outcomes)
    if open_ or red:
        counts = {"would not pass": red, "cannot be judged without a new run": open_}
        told = (f"{count} of {len(outcomes)} {what}" for what, count in counts.items() if count)
        raise KubefaultError("; ".join(told))


def _attempts_at(place: Path, name: str) -> list[StoredTest]:
    """A copy of a scenario has another name, which is no matter if there is one that it can be."""
    folder = (place / "latest" if (place / "latest").is_dir() else place).resolve()
    if (folder.parent / "summary.json").exists():
        tests = [test for test in load_run(folder.parent) if test.folder == folder]
    else:
        tests = [test for run in find_runs([folder]) for test in load_run(run)]
    tests = [test for test in tests if test.result["outcome"] != "skipped"]
    if not (names := {test.result["scenario"] for test in tests}):
        raise InvalidInput(f"{place} has no test that finished")
    if name not in names and len(names) > 1:
        known = ", ".join(sorted(names))
        raise InvalidInput(f"{place} has no test of {name}; give the folder of one of: {known}")
    return [test for test in tests if test.result["scenario"] == name] or tests


def _variant_of(test: StoredTest, variants: Mapping[str | None, Scenario]) -> Scenario | None:
    return variants.get(test.result["variant"]) or variants.get(None)


def _lines(test: StoredTest, found: Recheck) -> Iterator[str]:
    yield test.result["id"]
    for check in found.checks:
        yield from _compared("check", check)
    for signature in found.signatures:
        yield from _compared("signature of", signature)
    # Repeats are judged one by one here, so this is what the test came to by itself.
    old, new = test.result.get("alone", test.result), found.outcome
    yield "  outcome"
    yield _row("was", f"{old['outcome']}: {old['reason']}")
    yield _row(
        "now", _answer(new) if isinstance(new, Unobserved) else f"{new.outcome}: {new.reason}"
    )
    yield from (f"  note: {note}" for note in found.notes)


def _compared(what: str, each: Comparison[Checked] | Comparison[KnownBug]) -> Iterator[str]:
    yield f"  {what} {each.name}"
    yield _row("was", _answer(each.old) if each.old else "not in the run")
    yield _row("now", "the same" if _is_same(each.old, each.new) else _answer(each.new))
    if each.control:
        yield _row("control", _answer(each.control))


def _is_same(old: Checked | KnownBug | None, new: Checked | KnownBug | Unobserved) -> bool:
    return old is not None and _answer(old) == _answer(new)


def _answer(answer: Checked | KnownBug | Unobserved) -> str:
    if isinstance(answer, Unobserved):
        return f"{_NEEDS_A_RUN}: {answer.why}"
    if isinstance(answer, Checked):
        return f"{answer.verdict}: {answer.evidence}"
    return f"{'shown' if answer.shown else 'not shown'}: {answer.evidence}"


def _row(label: str, text: str) -> str:
    return f"    {label:<9}" + text.strip().replace("\n", "\n" + " " * 13)
