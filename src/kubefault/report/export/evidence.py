"""`evidence/`: what a trial left in its folder, written again without its secrets."""

import json
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kubefault.host.archive import add_bytes
from kubefault.judge.history import Began, Entry, Json
from kubefault.record.secrets.files import text_members
from kubefault.report.export.scrub import Scrubber
from kubefault.report.stored import StoredTrial


@dataclass(frozen=True)
class Evidence:
    entries: list[Json]
    logs: dict[str, str]
    archives: dict[str, dict[str, str]]

    @classmethod
    def of(cls, trial: StoredTrial) -> Self:
        archives = sorted(trial.folder.glob("node*/*.tar.gz"))
        return cls(
            [_without_digests(entry).model_dump(mode="json") for entry in trial.history.of(Entry)],
            {name: text for name, text in trial.logs() if _says_something(name, text)},
            {f"{file.parent.name}/{file.name}": dict(text_members(file)) for file in archives},
        )

    def texts(self) -> Iterator[str]:
        for files in (self.logs, *self.archives.values()):
            yield from files.values()

    def write(self, folder: Path, scrub: Scrubber) -> StoredTrial:
        for name in ["history.jsonl", *self.logs, *self.archives]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        lines = (f"{json.dumps(scrub.data(entry))}\n" for entry in self.entries)
        (folder / "history.jsonl").write_text("".join(lines), "utf-8")
        for name, text in self.logs.items():
            (folder / name).write_text(scrub.text(text), "utf-8")
        for name, members in self.archives.items():
            with tarfile.open(folder / name, "w:gz") as archive:
                for member, text in members.items():
                    add_bytes(archive, scrub.text(member), scrub.text(text).encode())
        return StoredTrial(folder)


def _says_something(name: str, text: str) -> bool:
    """A console may hold only what QEMU said as it started."""
    lines = text.splitlines() if name.endswith("/console.log") else [text]
    return any(line and not line.startswith("qemu-system") for line in lines)


def _without_digests(entry: Entry) -> Entry:
    """That of a step's inputs would confirm a guess at a password in them."""
    if not isinstance(entry, Began) or not entry.setup:
        return entry
    steps = [step.model_copy(update={"inputs": step.inputs and step.key}) for step in entry.setup]
    return entry.model_copy(update={"setup": steps})
