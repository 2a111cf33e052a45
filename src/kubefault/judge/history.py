"""Everything that a trial did and saw, written down as it happens, one JSON object a line."""

import gzip
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from kubefault.errors import InvalidInput, KubefaultError, LabError

FORMAT = 1

Json = dict[str, Any]
CheckVerdict = Literal["held", "violated", "unknown"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Entry(Record):
    at: float
    """Seconds since the trial began. For a sample, when the sampling began."""


class Began(Entry):
    kind: Literal["began"] = "began"
    format: int = FORMAT
    epoch: float
    lab: dict[str, str]
    settings: dict[str, Any] | None = None
    """Those of the scenario's `lab:` that change a node. None where they were not recorded."""
    slowness: float = 1
    """What the deadlines of its steps were multiplied by."""


class Ended(Entry):
    kind: Literal["ended"] = "ended"


class StepBegan(Entry):
    kind: Literal["step-began"] = "step-began"
    index: int
    step: dict[str, Any]


class StepEnded(Entry):
    kind: Literal["step-ended"] = "step-ended"
    index: int
    output: str = ""


class Trouble(Entry):
    kind: Literal["trouble"] = "trouble"
    source: Literal["step", "lab"]
    message: str

    @classmethod
    def of(cls, error: KubefaultError, at: float, doing: str = "") -> Self:
        message = f"{doing}: {error}" if doing else str(error)
        return cls(at=at, source="lab" if isinstance(error, LabError) else "step", message=message)


class FaultBegan(Entry):
    """Written before anything is injected, so the way back is known whatever happens next."""

    kind: Literal["fault-began"] = "fault-began"
    index: int
    name: str
    node: str
    setup: bool
    environment: dict[str, str]
    scripts: dict[str, str]


FaultState = Literal["landed", "missed", "witnessed", "lapsed", "undone", "undo-failed", "note"]


class FaultReport(Entry):
    kind: Literal["fault"] = "fault"
    index: int
    state: FaultState
    detail: str = ""


class Window(Record):
    """`baseline` is the moment that `same_containers` compares with."""

    opened: float
    reached: float
    until: float
    baseline: float


class Checked(Entry):
    kind: Literal["checked"] = "checked"
    name: str
    verdict: CheckVerdict
    evidence: str
    window: Window


class KnownBug(Entry):
    """A bug declared for this lab. `shown` is None if it has no signature."""

    kind: Literal["known-bug"] = "known-bug"
    checks: list[str]
    sometimes: bool
    shows: dict[str, Any] | None = None
    shown: bool | None
    evidence: str = ""


class ObjectSeen(Entry):
    kind: Literal["object"] = "object"
    resource: str
    deleted: bool
    object: dict[str, Any]


class WatchState(Entry):
    """After `lost`, `replayed` means that nothing was missed; `listed` promises less."""

    kind: Literal["watch"] = "watch"
    resource: str
    state: Literal["listed", "lost", "replayed"]
    detail: str = ""


class FieldRefused(Entry):
    kind: Literal["field-refused"] = "field-refused"
    resource: str
    field: str
    why: str


class Process(Record):
    """A shim, or a process in a pod's cgroup. Only a workload container has a `container_name`."""

    pid: int
    parent: int
    started: int
    command: str
    is_shim: bool = False
    pod_uid: str = ""
    container_id: str = ""
    container_name: str = ""


class ProcessesSeen(Entry):
    kind: Literal["processes"] = "processes"
    node: str
    processes: list[Process] = []
    error: str = ""


class ShellSeen(Entry):
    kind: Literal["shell"] = "shell"
    node: str
    script: str
    exit: int
    output: str


class JournalLine(Entry):
    kind: Literal["journal"] = "journal"
    node: str
    unit: str
    text: str


class JournalRead(Entry):
    kind: Literal["journal-read"] = "journal-read"
    node: str
    unit: str
    error: str = ""


LeftoverKind = Literal[
    "process", "shim", "duplicate", "cgroup", "mount", "directory",
    "netns", "veth", "lease", "port", "drop-in", "profile",
]  # fmt: skip


class Leftover(Record):
    kind: LeftoverKind
    node: str
    what: str
    pod: str | None = None

    def __str__(self) -> str:
        return f"{self.kind} {self.what}" + (f" of {self.pod}" if self.pod else "")


class CensusTaken(Entry):
    kind: Literal["census"] = "census"
    seconds: float = 0  # from `at` until every node had answered
    found: list[Leftover] = []
    error: str = ""


class LeftBehind(Entry):
    """What the census still found once the steps were over and normal cleanup had had its time."""

    kind: Literal["left-behind"] = "left-behind"
    found: list[Leftover] = []
    error: str = ""


_ANY_ENTRY: TypeAdapter[Entry] = TypeAdapter(
    Annotated[
        Began | Ended | StepBegan | StepEnded | Trouble | FaultBegan | FaultReport | Checked
        | KnownBug | ObjectSeen | WatchState | FieldRefused | ProcessesSeen | ShellSeen
        | JournalLine | JournalRead | CensusTaken | LeftBehind,
        Field(discriminator="kind"),
    ]
)  # fmt: skip

E = TypeVar("E", bound=Entry)


class History:
    def __init__(self, entries: Iterable[Entry] = (), file: Path | None = None) -> None:
        self._entries = list(entries)
        self._file = file
        self._writing = threading.Lock()
        self._zero = time.monotonic()
        self.epoch = time.time()

    @classmethod
    def load(cls, path: Path) -> Self:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        # What follows the last newline is empty, or a line that a crash cut short.
        lines = content.split(b"\n")[:-1]
        try:
            history = cls(map(_ANY_ENTRY.validate_json, lines))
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
            self._entries += entries
            if self._file is not None:
                with self._file.open("a", encoding="utf-8") as lines:
                    lines.writelines(entry.model_dump_json() + "\n" for entry in entries)

    def of(self, *kinds: type[E]) -> list[E]:
        """The entries of these kinds, oldest first."""
        with self._writing:
            found = [entry for entry in self._entries if isinstance(entry, kinds)]
        return sorted(found, key=lambda entry: entry.at)
