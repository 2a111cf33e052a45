"""Reads a line of a history as the entry of its kind."""

from typing import Annotated

from pydantic import (
    Field,
    TypeAdapter,
)

from kubefault.judge.history.entries import (
    Began,
    Checked,
    Ended,
    Entry,
    FaultBegan,
    FaultReport,
    KnownBug,
    StepBegan,
    StepEnded,
    Trouble,
)
from kubefault.judge.history.observations import (
    CensusTaken,
    FieldRefused,
    FieldTyped,
    JournalLine,
    JournalLost,
    JournalRead,
    JournalSilent,
    LeftBehind,
    LogFound,
    LogLine,
    LogsLost,
    LogsRead,
    NodeAsked,
    ObjectSeen,
    Probed,
    ProcessesSeen,
    RequestsRead,
    ShellSeen,
    TrafficBegan,
    TrapSet,
    TrapSprung,
    WatchCurrent,
    WatchState,
)

ANY_ENTRY: TypeAdapter[Entry] = TypeAdapter(
    Annotated[
        Began | Ended | StepBegan | StepEnded | Trouble | FaultBegan | FaultReport | Checked
        | KnownBug | ObjectSeen | WatchState | WatchCurrent | NodeAsked | FieldTyped | FieldRefused
        | ProcessesSeen | ShellSeen | JournalLine | JournalRead | JournalSilent | JournalLost
        | CensusTaken | LeftBehind | Probed | LogFound | LogLine | LogsLost | LogsRead
        | TrafficBegan | RequestsRead | TrapSet | TrapSprung,
        Field(discriminator="kind"),
    ]
)  # fmt: skip
