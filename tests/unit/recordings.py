"""The histories in `recorded/`, and copies of them with some entries dropped or altered."""

from functools import cache
from pathlib import Path

from kubefault.judge.history import Entry, History

FOLDER = Path(__file__).with_name("recorded")
NAMES = sorted(path.name.removesuffix(".jsonl.gz") for path in FOLDER.glob("*.jsonl.gz"))


@cache
def recorded(name):
    return History.load(FOLDER / f"{name}.jsonl.gz")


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
