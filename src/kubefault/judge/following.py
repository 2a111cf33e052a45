"""What all followers share. A follower turns one condition's part of a history into a signal.

It reads each entry once, so a poll costs what has happened since the last one.
"""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass

from kubefault.judge.history import History, Json, ObjectSeen, WatchState, Window
from kubefault.judge.readings import Signal
from kubefault.judge.selection import Selection


@dataclass(frozen=True)
class Question:
    """States are read from `start` on. Lines and events count from the window's opening."""

    history: History
    window: Window
    start: float
    is_always: bool = False
    allow_gaps: bool = False
    # Under a `not`, where one object or element is enough to refute it.
    is_denied: bool = False
    # With `stable_for`, where it is not enough that something came true.
    must_last: bool = False


class Follower(ABC):
    @abstractmethod
    def signal(self, until: float) -> Signal: ...


class Named:
    """Every object that a selection has ever covered: the API may forget what still runs."""

    def __init__(self, selection: Selection, history: History) -> None:
        self._selection, self._news = selection, history.follow("api", selection.kind)
        self._objects: dict[str, Json] = {}
        self._is_listed, self._complaint = False, ""

    def objects(self) -> list[Json]:
        """Each as it was first seen."""
        for entry in self._news():
            if isinstance(entry, ObjectSeen):
                uid = entry.object["metadata"]["uid"]
                if uid not in self._objects and self._selection.covers(entry.object):
                    self._objects[uid] = entry.object
            elif isinstance(entry, WatchState):
                self._is_listed |= entry.state == "listed"
                self._complaint = entry.detail
        return list(self._objects.values())

    def why_unknown(self) -> str:
        """A misspelt name must not pass for an absent object."""
        if self.objects():
            return ""
        return ("" if self._is_listed else self._complaint) or f"{self._selection} never existed"


class Latest:
    """The last version of each object of a kind, even of one that has been deleted."""

    def __init__(self, kind: str, history: History) -> None:
        self._news = history.follow("api", kind)
        self._seen: dict[str, ObjectSeen] = {}
        self._reading = threading.Lock()

    def of(self, selection: Selection) -> list[ObjectSeen]:
        """The oldest object first."""
        with self._reading:
            for entry in self._news():
                if isinstance(entry, ObjectSeen):
                    self._seen[entry.object["metadata"]["uid"]] = entry
            return [seen for seen in self._seen.values() if selection.covers(seen.object)]

    def spec_of(self, name: str, namespace: str = "default") -> Json:
        """Of the newest object of that name. It is empty if there has been none."""
        named = self.of(Selection(name=name, namespace=namespace)) if name else []
        return named[-1].object.get("spec", {}) if named else {}


def name_of(item: Json) -> str:
    return f"{item['kind'].lower()}/{item['metadata']['name']}"
