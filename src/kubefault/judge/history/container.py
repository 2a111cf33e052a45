"""A history in memory, and its file."""

import gzip
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Self, TypeVar, cast

from pydantic import ValidationError

from kubefault.errors import InvalidInput
from kubefault.judge.history.entries import FORMAT, Began, Entry, Stream
from kubefault.judge.history.kinds import ANY_ENTRY

E = TypeVar("E", bound=Entry)


class History:
    def __init__(self, entries: Iterable[Entry] = (), file: Path | None = None) -> None:
        self._entries: list[Entry] = []
        self._kinds: dict[type[Entry], list[Entry]] = defaultdict(list)
        self._streams: dict[Stream, list[Entry]] = defaultdict(list)
        self._keep(sorted(entries, key=lambda entry: entry.at))
        self._file = file
        self._writing = threading.Lock()
        self._zero = time.monotonic()
        self.epoch = time.time()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
                # A line with no end is one that a crash cut short.
                whole = (line for line in lines if line.endswith(b"\n"))
                history = cls(map(ANY_ENTRY.validate_json, whole))
        except ValidationError as error:
            raise InvalidInput(f"{path} is not a history of format {FORMAT}: {error}") from error
        if any(began.format > FORMAT for began in history.of(Began)):
            raise InvalidInput(f"{path} was written by a newer kubefault")
        return history

    @classmethod
    def continuing(cls, past: Sequence[Entry], file: Path | None = None) -> Self:
        """Its clock goes on from the last of these entries."""
        history = cls(file=file)
        elapsed = max((entry.at for entry in past), default=0)
        history._zero -= elapsed
        history.epoch -= elapsed
        history.add(*past)
        return history

    def now(self) -> float:
        return round(time.monotonic() - self._zero, 6)

    def add(self, *entries: Entry) -> None:
        """A reader sees all of them, or none."""
        with self._writing:
            self._keep(entries)
            if self._file is not None:
                with self._file.open("a", encoding="utf-8") as lines:
                    lines.writelines(entry.model_dump_json() + "\n" for entry in entries)

    def stop_writing(self) -> None:
        """Its file is to be another history's, and a recorder may yet deliver something."""
        with self._writing:
            self._file = None

    def of(self, *kinds: type[E]) -> list[E]:
        """The entries of these kinds, oldest first."""
        with self._writing:
            of_one_kind = self._kinds.get(kinds[0]) if len(kinds) == 1 else None
            found = of_one_kind or [entry for entry in self._entries if isinstance(entry, kinds)]
            return sorted(cast(list[E], found), key=lambda entry: entry.at)

    def follow(self, *stream: str) -> Callable[[], list[Entry]]:
        """A function that returns the entries which the stream has gained since its last call."""
        read = 0

        def news() -> list[Entry]:
            nonlocal read
            with self._writing:
                gained = self._streams[stream][read:]
            read += len(gained)
            return gained

        return news

    def _keep(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._entries.append(entry)
            self._kinds[type(entry)].append(entry)
            self._streams[entry.stream].append(entry)
