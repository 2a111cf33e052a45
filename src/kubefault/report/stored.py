"""Runs as they lie on disk. Everything that reports on them starts here."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kubefault.errors import InvalidInput
from kubefault.judge.history import History
from kubefault.report.run_folder import SUMMARY_FORMAT
from kubefault.run.results import AttemptResult


@dataclass(frozen=True)
class StoredTrial:
    """A test's own trial, or its control."""

    folder: Path

    @cached_property
    def history(self) -> History:
        file = self.folder / "history.jsonl"
        return History.load(file) if file.exists() else History()

    def logs(self) -> Iterator[tuple[str, str]]:
        """Each as `node1/journal.log`, with its text."""
        for file in sorted(self.folder.glob("node*/*")):
            if file.suffix in (".log", ".txt"):
                yield f"{file.parent.name}/{file.name}", file.read_text("utf-8", "replace")


class Key(NamedTuple):
    """The same for the same test on the same lab, in any run."""

    id: str
    provider: str
    source: str


@dataclass(frozen=True)
class StoredTest:
    """One attempt. It was `retried` if its lab failed, and a second attempt took its place."""

    run: Path
    result: AttemptResult
    retried: bool = False
    has_namesake: bool = False

    @property
    def key(self) -> Key:
        return Key(self.result["id"], self.result["lab"]["provider"], self.result.get("source", ""))

    @property
    def title(self) -> str:
        variant = self.result["variant"]
        name = self.result["scenario"] + (f"[{variant}]" if variant else "")
        return f"{name} ({self.key.source})" if self.has_namesake and self.key.source else name

    @property
    def lab(self) -> str:
        """As it was asked for, so that a lab which did not start has the name of one that did."""
        test_id, provider, _ = self.key
        # In format 1 there is no label, and a lab has these three parts alone.
        in_id = re.split(r"[\[,]", test_id.removesuffix("]"))[-3:]
        distro, system, version, *runtimes = self.result.get("label", ",".join(in_id)).split(",")
        return ", ".join([f"{distro} {version}", *runtimes, system, provider])

    @property
    def folder(self) -> Path | None:
        name = self.result["folder"]
        return self.run / Path(name).name if name else None

    def trial(self) -> StoredTrial | None:
        return StoredTrial(self.folder) if self.folder and self.folder.is_dir() else None

    def control(self) -> StoredTrial | None:
        folder = self.folder and self.folder / "control"
        return StoredTrial(folder) if folder and folder.is_dir() else None


def tests_of(run: Path, results: Sequence[AttemptResult]) -> list[StoredTest]:
    following = [*(result["attempt"] for result in results[1:]), 1]
    return [
        StoredTest(run, result, retried=after > result["attempt"])
        for result, after in zip(results, following, strict=False)
    ]


def told_apart(tests: Iterable[StoredTest]) -> list[StoredTest]:
    """Tests of one name show their sources. One that has none is taken for the only one known."""
    tests = list(tests)
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for test in tests:
        sources[test.result["scenario"]] |= {test.key.source} - {""}

    def placed(test: StoredTest) -> StoredTest:
        known = sources[test.result["scenario"]]
        if len(known) == 1 and not test.key.source:
            return replace(test, result=test.result | {"source": min(known)})
        return replace(test, has_namesake=True) if len(known) > 1 else test

    return list(map(placed, tests))


def load_run(run: Path) -> list[StoredTest]:
    file = run / "summary.json"
    try:
        summary = json.loads(file.read_bytes())
        if summary["format"] > SUMMARY_FORMAT:
            raise InvalidInput(f"{file} was written by a newer kubefault")
        return tests_of(run, summary["results"])
    except OSError as error:
        raise InvalidInput(f"{run} is not a run folder: {error.strerror}: {file}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InvalidInput(f"{file} is not the summary of a run: {error!r}") from error


def find_runs(places: Sequence[Path]) -> list[Path]:
    """Each place is a run folder, or has some below it. A run that is named twice counts once."""
    runs: list[Path] = []
    for place in places:
        found = sorted(file.parent.resolve() for file in place.resolve().rglob("summary.json"))
        if not found:
            raise InvalidInput(f"there is no run in {place}: it has no summary.json")
        # An upload turns the link `latest` into a copy.
        runs += [
            run for run in found if not (run.name == "latest" and run.with_name("runs").is_dir())
        ] or found
    return list(dict.fromkeys(runs))
