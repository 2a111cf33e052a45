"""`index.html`: one page that needs nothing beside it."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
from markupsafe import Markup

from kubefault.errors import InvalidInput
from kubefault.judge.history import Began, History
from kubefault.report.categories import category_of
from kubefault.report.changes import Change, tallies
from kubefault.report.difference import differences_of, line_of, variants_that_held
from kubefault.report.page.lanes.shapes import length_of
from kubefault.report.page.logs import logs_of
from kubefault.report.page.timeline import grouped, lanes_of, ticks_for
from kubefault.report.stored import StoredTest, told_apart
from kubefault.report.sweeps import SweepFinder

# The end of each log. The run folder has the rest.
_LOG_CHARACTERS = 1_000_000
_GREEN_LOG_CHARACTERS = 100_000
_MOST_DIFFERENCES = 200
_URGENCY = [
    "new violation",
    "no longer reproduces",
    "failed",
    "lab error",
    "inconclusive",
    "interrupted",
]
_OPENING = re.compile(rb"\s*<!doctype html>\s*<html[^<]*<head>\s*(<meta[^<]*)*<title>kubefault: ")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["category"] = lambda test: category_of(test.result)
_TEMPLATES.globals["ticks_for"] = ticks_for
_TEMPLATES.globals["line_of"] = line_of


class Page:
    """Each test is drawn once, so that the page can be written again after every test."""

    def __init__(self) -> None:
        self._sections: dict[tuple[object, ...], Markup] = {}
        self._sweeps = SweepFinder()

    def write(
        self, target: Path, tests: Sequence[StoredTest], changes: Sequence[Change] | None = None
    ) -> None:
        tests = told_apart(tests)
        sweeps = list(self._sweeps.among(tests))
        swept = {id(moment.test) for sweep in sweeps for moment in sweep.moments}
        others = [test for test in tests if id(test) not in swept]
        counted = [test for test in tests if not test.retried]
        cells = {(t.tests[0].title, t.tests[0].lab): t for t in tallies(others).values()}
        urgent = [t for t in others if not t.retried and category_of(t.result) in _URGENCY]
        held = [test for test in tests if test.result["verdict"] == "held"]
        write_page(
            target,
            "page.html",
            runs=list(dict.fromkeys(test.run.name for test in tests)),
            counts=Counter(category_of(test.result) for test in counted),
            urgent=sorted(urgent, key=lambda test: _URGENCY.index(category_of(test.result))),
            changes=changes,
            sweeps=sweeps,
            titles=sorted({title for title, _ in cells}),
            labs=sorted({lab for _, lab in cells}),
            cells=cells,
            number={id(test.result): number for number, test in enumerate(tests)},
            id=id,
            sections=zip(tests, (self._section(test, held) for test in tests), strict=True),
        )

    def _section(self, test: StoredTest, held: Sequence[StoredTest]) -> Markup:
        # Not by position, as a resumed run drops results. A later repeat can change the reason.
        key = test.run, test.key, test.folder, test.result["reason"], variants_that_held(test, held)
        if key not in self._sections:
            self._sections[key] = section_of(test, held)
        return self._sections[key]


def write_page(target: Path, template: str, **values: object) -> None:
    """The template extends frame.html. A reader never meets half of the page."""
    page = _TEMPLATES.get_template(template).stream(values)
    with TemporaryDirectory(prefix=".page-", dir=target.parent) as scratch:
        page.dump(str(staged := Path(scratch, "page")), encoding="utf-8", errors="replace")
        staged.replace(target)


def is_page(file: Path) -> bool:
    """Whether `write_page` wrote it."""
    if not file.is_file():
        return False
    with file.open("rb") as content:
        opening = _OPENING.match(content.read(1024))
    return opening is not None and b"default-src 'none'" in opening[0]


def section_of(test: StoredTest, among: Sequence[StoredTest] = ()) -> Markup:
    """Its differences, timelines and logs, for the inside of a `<details class="test">`."""
    trials = {"": test.trial(), "control/": test.control()}
    limit = _GREEN_LOG_CHARACTERS if test.result["outcome"] == "passed" else _LOG_CHARACTERS
    damage, timelines, logs, seconds = "", {}, {}, 1.0
    caveats: list[str] = []
    for prefix, trial in trials.items():
        if trial is None:
            continue
        try:
            history = trial.history
        except InvalidInput as error:
            damage, history = str(error), History()
        else:
            timelines[prefix] = grouped(lanes_of(trial))
        caveats = caveats or [each for began in history.of(Began) for each in began.caveats]
        seconds = max(seconds, length_of(history))
        logs[prefix] = logs_of(history, trial.logs(), limit)
    return Markup(
        _TEMPLATES.get_template("test.html").render(
            result=test.result,
            damage=damage,
            caveats=caveats,
            differences=differences_of(test, among),
            most_differences=_MOST_DIFFERENCES,
            timelines={prefix: groups for prefix, groups in timelines.items() if groups},
            seconds=seconds,
            logs={prefix: each for prefix, each in logs.items() if each},
        )
    )
