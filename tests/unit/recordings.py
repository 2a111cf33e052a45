"""The histories in `recorded/`, and copies of them with some entries dropped or altered."""

import math
from functools import cache
from pathlib import Path

from kubefault.judge.history import (
    Checked,
    Entry,
    History,
    JournalRead,
    StepBegan,
    WatchCurrent,
    WatchState,
)
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import CheckStep

FOLDER = Path(__file__).with_name("recorded")
NAMES = sorted(path.name.removesuffix(".jsonl.gz") for path in FOLDER.glob("*.jsonl.gz"))


@cache
def recorded(name):
    return History.load(FOLDER / f"{name}.jsonl.gz")


@cache
def covered(name):
    """With the marks by which sources say how far they reach, which format 1 does not have.

    A watch is taken to be current whenever it was not lost, and a journal to be read to the end.
    """
    history = recorded(name)
    end = history.of(Entry)[-1].at
    closings = [check.window.until for check in history.of(Checked)]
    marks = []
    for at in sorted([*range(math.ceil(end)), *closings, end]):
        states = {state.resource: state.state for state in history.of(WatchState) if state.at <= at}
        alive = [resource for resource, state in states.items() if state != "lost"]
        marks += [WatchCurrent(at=at, resource=resource, as_of=at) for resource in alive]
    journals = {(read.node, read.unit): read for read in history.of(JournalRead)}
    marks += [read.model_copy(update={"at": end}) for read in journals.values()]
    return adding(history, *marks)


def with_manners(tests):
    """Stored tests from before checks had manners, with those that they would have had."""
    for test in tests:
        history = test.trial().history
        steps = {began.step.get("check"): began.step for began in history.of(StepBegan)}
        for check in history.of(Checked):
            found = finding_of(CheckStep.model_validate(steps[check.name]), history, check.window)
            history = altered(history, Checked, name=check.name, to={"manners": found.manners})
        lines = (entry.model_dump_json() + "\n" for entry in history.of(Entry))
        (test.folder / "history.jsonl").write_text("".join(lines))
    return tests


def pick(history, kind, **fields):
    """The entries of that kind with these values. An edit that changes nothing is a mistake."""
    found = [e for e in history.of(kind) if all(getattr(e, k) == v for k, v in fields.items())]
    assert found, f"no {kind.__name__} with {fields}"
    return found


def without(history, kind, **fields):
    dropped = set(map(id, pick(history, kind, **fields)))
    return History(entry for entry in history.of(Entry) if id(entry) not in dropped)


def altered(history, kind, *, to, **fields):
    copies = [entry.model_copy(update=to) for entry in pick(history, kind, **fields)]
    return adding(without(history, kind, **fields), *copies)


def adding(history, *entries):
    return History([*history.of(Entry), *entries])


def until(history, moment):
    return History(entry for entry in history.of(Entry) if entry.at <= moment)
