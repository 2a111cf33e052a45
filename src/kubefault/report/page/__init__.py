"""`index.html`: one page that needs nothing beside it."""

import base64
import gzip
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
from markupsafe import Markup

from kubefault.errors import InvalidInput
from kubefault.report.categories import category_of
from kubefault.report.changes import Change, tallies
from kubefault.report.page.timeline import Lane, lanes_of, length_of
from kubefault.report.stored import StoredTest, StoredTrial, told_apart

# The end of each log. The run folder has the rest.
_LOG_CHARACTERS = 1_000_000
_GREEN_LOG_CHARACTERS = 100_000
_URGENCY = ["new violation", "no longer reproduces", "failed", "lab error", "inconclusive"]
_OPENING = re.compile(rb"\s*<!doctype html>\s*<html[^<]*<head>\s*(<meta[^<]*)*<title>kubefault: ")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["category"] = lambda test: category_of(test.result)


@dataclass(frozen=True)
class _Timeline:
    title: str
    groups: list[tuple[str, list[Lane]]]


class Page:
    """Each test is drawn once, so that the page can be written again after every test."""

    def __init__(self) -> None:
        self._sections: dict[tuple[int, str], Markup] = {}

    def write(
        self, target: Path, tests: Sequence[StoredTest], changes: Sequence[Change] | None = None
    ) -> None:
        """`tests` begins with those of the previous call."""
        tests = told_apart(tests)
        # A later repeat can overrule a test's verdict, and then its reason changes too.
        keys = [(number, test.result["reason"]) for number, test in enumerate(tests)]
        for key in keys - self._sections.keys():
            self._sections[key] = _section(tests[key[0]])
        counted = [test for test in tests if not test.retried]
        cells = {(t.tests[0].title, t.tests[0].lab): t for t in tallies(tests).values()}
        urgent = [test for test in counted if category_of(test.result) in _URGENCY]
        page = _TEMPLATES.get_template("page.html").stream(
            runs=list(dict.fromkeys(test.run.name for test in tests)),
            counts=Counter(category_of(test.result) for test in counted),
            urgent=sorted(urgent, key=lambda test: _URGENCY.index(category_of(test.result))),
            changes=changes,
            titles=sorted({title for title, _ in cells}),
            labs=sorted({lab for _, lab in cells}),
            cells=cells,
            number={id(test.result): number for number, test in enumerate(tests)},
            id=id,
            sections=zip(tests, map(self._sections.get, keys), strict=True),
        )
        with TemporaryDirectory(prefix=".page-", dir=target.parent) as scratch:
            page.dump(str(staged := Path(scratch, "page")), encoding="utf-8", errors="replace")
            staged.replace(target)


def is_page(file: Path) -> bool:
    """Whether `Page` wrote it."""
    if not file.is_file():
        return False
    with file.open("rb") as content:
        opening = _OPENING.match(content.read(1024))
    return opening is not None and b"default-src 'none'" in opening[0]


def _section(test: StoredTest) -> Markup:
    trials = {"With the faults": test.trial(), "The control": test.control()}
    present = {title: trial for title, trial in trials.items() if trial}
    damage, timelines, seconds = "", [], 1.0
    try:
        seconds = max([seconds, *(length_of(trial.history) for trial in present.values())])
        timelines = [_timeline(title, trial) for title, trial in present.items()]
    except InvalidInput as error:
        damage = str(error)
    limit = _GREEN_LOG_CHARACTERS if test.result["outcome"] == "passed" else _LOG_CHARACTERS
    return Markup(
        _TEMPLATES.get_template("test.html").render(
            result=test.result,
            damage=damage,
            timelines=[timeline for timeline in timelines if timeline.groups],
            seconds=seconds,
            ticks=range(0, int(seconds), _tick_spacing(seconds)),
            logs=[log for trial in present.values() for log in _packed_logs(test, trial, limit)],
        )
    )


def _timeline(title: str, trial: StoredTrial) -> _Timeline:
    groups = groupby(lanes_of(trial), key=lambda lane: lane.group)
    return _Timeline(title, [(group, list(lanes)) for group, lanes in groups])


def _tick_spacing(seconds: float) -> int:
    return next((step for step in (5, 10, 30, 60, 120, 300, 900) if seconds <= 7 * step), 3600)


def _packed_logs(test: StoredTest, trial: StoredTrial, limit: int) -> Iterator[tuple[str, str]]:
    prefix = "" if trial.folder == test.folder else "control/"
    for name, text in trial.logs():
        if text:
            kept = (
                text if len(text) <= limit else f"[the run folder has the start]\n{text[-limit:]}"
            )
            yield prefix + name, base64.b64encode(gzip.compress(kept.encode(), 6, mtime=0)).decode()
