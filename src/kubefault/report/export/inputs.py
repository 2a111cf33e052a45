"""The inputs of a set-up step, on their way from the run's folder into an export."""

import hashlib
import io
import json
import re
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Self

from kubefault.errors import InvalidInput
from kubefault.host.archive import as_root
from kubefault.judge.history import Began
from kubefault.report.export.scrub import Scrubber
from kubefault.run.setup_inputs import archive_of

_MOST_INLINE_CHARACTERS = 64 * 1024
_MOST_INLINE_MEMBERS = 50
_SNIFFED_BYTES = 8192
# A single NUL may end each entry of a list.
_BINARY = re.compile(rb"[\x01-\x06]|\0\0")
_UNFIT_FOR_A_SCRIPT = re.compile("[\x01-\x08\x7f\udc80-\udcff]")
_KEY_TAB_VALUE = re.compile(r'(?m)(?<=\t)([\w-]+)\t("(?:\\.|[^"\\\n])*")$')


@dataclass(frozen=True)
class Member:
    """With no `text`, it is a folder, or a binary file that stays in the archive until needed."""

    name: str
    text: str | None
    stored: tarfile.TarInfo


@dataclass(frozen=True)
class StepInputs:
    members: tuple[Member, ...] = ()
    archive: Path | None = None

    @classmethod
    def read(cls, archive: Path) -> Self:
        try:
            with tarfile.open(archive) as tar:
                return cls(tuple(_member(tar, stored) for stored in tar), archive)
        except tarfile.TarError as error:
            raise InvalidInput(f"{archive} is damaged: {error}") from error

    @classmethod
    def of_texts(cls, texts: dict[str, str]) -> Self:
        return cls(tuple(Member(n, text, tarfile.TarInfo(n)) for n, text in texts.items()))

    def texts(self) -> Iterator[str]:
        for member in self.members:
            yield from (member.text or "").split("\0")

    def scrubbed(self, scrub: Scrubber) -> Self:
        members = [
            Member(scrub.text(m.name), m.text and _scrubbed(m.text, scrub), m.stored)
            for m in self.members
        ]
        return replace(self, members=tuple(members))

    @property
    def fits_in_a_script(self) -> bool:
        files = [member for member in self.members if not member.stored.isdir()]
        return (
            len(self.members) <= _MOST_INLINE_MEMBERS
            and all(f.text is not None and not _UNFIT_FOR_A_SCRIPT.search(f.text) for f in files)
            and sum(len(file.text or "") for file in files) <= _MOST_INLINE_CHARACTERS
        )

    def checksums(self) -> Iterator[str]:
        for header, content in self._contents():
            yield f"{header.name} {header.mode:o}"
            checksum = hashlib.sha256()
            while content and (block := content.read(2**20)):
                checksum.update(block)
            yield checksum.hexdigest()

    def write(self, file: Path) -> None:
        with tarfile.open(file, "w") as tar:
            for header, content in self._contents():
                tar.addfile(header, content)

    def _contents(self) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
        with ExitStack() as stack:
            source = self.archive and stack.enter_context(tarfile.open(self.archive))
            for member in self.members:
                header, stored = tarfile.TarInfo(member.name), member.stored
                header.type, header.mode, header.size = stored.type, stored.mode, stored.size
                if member.text is None:
                    yield as_root(header), source.extractfile(stored) if source else None
                else:
                    content = member.text.encode("utf-8", "surrogateescape")
                    header.size = len(content)
                    yield as_root(header), io.BytesIO(content)


def inputs_of(began: Began, run: Path) -> dict[str, StepInputs]:
    """By the step's key."""
    found = {}
    for step in began.setup or []:
        if step.is_portable and step.inputs:
            if not (archive := archive_of(run, step.inputs)).is_file():
                raise InvalidInput(
                    f"the inputs of the lab's `{step.key}` are not in {archive}; run the test again"
                )
            found[step.key] = StepInputs.read(archive)
    return found


def _member(tar: tarfile.TarFile, stored: tarfile.TarInfo) -> Member:
    path = PurePosixPath(stored.name)
    if path.is_absolute() or ".." in path.parts or not (stored.isfile() or stored.isdir()):
        raise tarfile.TarError(f"{stored.name} is not a plain file or folder inside it")
    file = tar.extractfile(stored)
    if file is None or _BINARY.search(start := file.read(_SNIFFED_BYTES)):
        return Member(stored.name, None, stored)
    return Member(stored.name, (start + file.read()).decode("utf-8", "surrogateescape"), stored)


def _scrubbed(text: str, scrub: Scrubber) -> str:
    def in_place(found: re.Match[str]) -> str:
        """A short password is replaced only beside its key, and here a tab is between them."""
        with suppress(ValueError):
            entry = {found[1]: json.loads(found[2])}
            [(key, value)] = scrub.data(entry).items()
            if {key: value} != entry:
                return f"{key}\t{json.dumps(value, ensure_ascii=False)}"
        return found[0]

    return "\0".join(map(scrub.text, _KEY_TAB_VALUE.sub(in_place, text).split("\0")))
