"""What an entry is, and the kinds that say what a trial did."""

from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
)

from kubefault.errors import KubefaultError, LabError
from kubefault.judge.manners import Manners

FORMAT = 2

Json = dict[str, Any]
CheckVerdict = Literal["held", "violated", "unknown"]
# What one recorder follows, such as ("api", "pod").
Stream = tuple[str, ...]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Entry(Record):
    at: float
    """Seconds since the trial began. For a sample, when the sampling began."""

    @property
    def stream(self) -> Stream:
        return ()


class SetupRan(Record):
    """A set-up step of the lab. `inputs` names the archive of them in the run's folder."""

    key: str
    precedes_install: bool
    script: str
    environment: dict[str, str]
    inputs: str | None
    is_portable: bool


class Began(Entry):
    kind: Literal["began"] = "began"
    format: int = FORMAT
    epoch: float
    lab: dict[str, str]
    settings: dict[str, Any] | None = None
    """Those of the scenario's `lab:` that change a node. None where they were not recorded."""
    setup: list[SetupRan] | None = None
    setup_library: str = ""
    caveats: list[str] = []
    """What a reader of a report must know about its set-up."""
    slowness: float = 1
    """What the deadlines of its steps were multiplied by."""


class Ended(Entry):
    kind: Literal["ended"] = "ended"


class StepBegan(Entry):
    kind: Literal["step-began"] = "step-began"
    index: int
    step: dict[str, Any]
    role: Literal["cause", "stand-in"] | None = None
    """A control leaves out each cause, and has a stand-in where it was."""


class StepEnded(Entry):
    kind: Literal["step-ended"] = "step-ended"
    index: int
    output: str = ""
    exit: int = 0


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
    disturbed: float | None = None
    """When something was last done to the lab. What the API said before then may be out of date."""


class Checked(Entry):
    kind: Literal["checked"] = "checked"
    name: str
    verdict: CheckVerdict
    evidence: str
    window: Window
    manners: Manners = ()
    """How it was violated. Empty for an `assert`, and in older histories."""


class KnownBug(Entry):
    """A bug declared for this lab. `shown` is None if it has no signature."""

    kind: Literal["known-bug"] = "known-bug"
    checks: list[str]
    sometimes: bool
    shows: dict[str, Any] | None = None
    shown: bool | None
    seen_at: float | None = None
    evidence: str = ""
