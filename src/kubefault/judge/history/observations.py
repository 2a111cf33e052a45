"""The kinds of entry that say what a recorder saw."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    PlainSerializer,
)

from kubefault.judge.history.entries import (
    Entry,
    Record,
    Stream,
)
from kubefault.judge.masking import masked


class OfResource(Entry):
    resource: str

    @property
    def stream(self) -> Stream:
        return "api", self.resource


class ObjectSeen(OfResource):
    kind: Literal["object"] = "object"
    deleted: bool
    object: Annotated[dict[str, Any], PlainSerializer(masked)]


class WatchState(OfResource):
    """After `lost`, `replayed` means that nothing was missed; `listed` promises less."""

    kind: Literal["watch"] = "watch"
    state: Literal["listed", "lost", "replayed"]
    detail: str = ""


class WatchCurrent(OfResource):
    """The server answered, and the watch has delivered all that happened up to `as_of`."""

    kind: Literal["watch-current"] = "watch-current"
    as_of: float


class NodeAsked(OfResource):
    """By UID: up to when the node bears out an object's status, or why it does not."""

    kind: Literal["node-asked"] = "node-asked"
    confirmed: dict[str, float] = {}
    denied: dict[str, str] = {}


FieldType = Literal["number", "boolean", "text", "other"]


class FieldTyped(OfResource):
    kind: Literal["field-typed"] = "field-typed"
    field: str
    type: FieldType


class FieldRefused(OfResource):
    kind: Literal["field-refused"] = "field-refused"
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


@lru_cache(maxsize=4096)
def _shared(process: Process) -> Process:
    """One object for a process, however many samples have it."""
    return process


class ProcessesSeen(Entry):
    kind: Literal["processes"] = "processes"
    node: str
    processes: list[Annotated[Process, AfterValidator(_shared)]] = []
    error: str = ""

    @property
    def stream(self) -> Stream:
        return ("processes",)


class ShellSeen(Entry):
    """With an `error`, the script gave no answer."""

    kind: Literal["shell"] = "shell"
    node: str
    script: str
    exit: int = 0
    output: str = ""
    stderr: str = ""
    error: str = ""

    @property
    def stream(self) -> Stream:
        return "shell", self.node, self.script


class ProbeAnswer(Record):
    """How a probe's script ended. It has no `node` if there was nowhere to run it."""

    node: str = ""
    place: str = ""
    exit: int
    output: str = ""
    stderr: str = ""


class Probed(Entry):
    """One answer, or one for each pod that a path means."""

    kind: Literal["probed"] = "probed"
    probe: str
    answers: list[ProbeAnswer]

    @property
    def stream(self) -> Stream:
        return "probe", self.probe


class OfLogs(Entry):
    node: str
    folders: str
    """How the names of the log folders begin that one reader follows."""

    @property
    def stream(self) -> Stream:
        return "logs", self.folders


class OfContainer(OfLogs):
    pod_uid: str
    container: str


class LogFound(OfContainer):
    kind: Literal["log-found"] = "log-found"
    is_too_long: bool = False
    """Then no more of the pod's lines are read."""


class LogLine(OfContainer):
    kind: Literal["log"] = "log"
    stamp: str
    """By the node's clock. It tells a line that is read again from one that is logged again."""
    text: str


class LogsLost(OfContainer):
    """Lines from `at` to `until` may be missing. An empty pod or container means any."""

    kind: Literal["logs-lost"] = "logs-lost"
    until: float
    why: str


class LogsRead(OfLogs):
    """Every line up to `at` is in the history, unless there is an error."""

    kind: Literal["logs-read"] = "logs-read"
    error: str = ""


class OfJournal(Entry):
    node: str
    unit: str

    @property
    def stream(self) -> Stream:
        return "journal", self.node, self.unit


class JournalLine(OfJournal):
    kind: Literal["journal"] = "journal"
    text: str
    start: str = ""
    """If systemd says here that it starts the unit, or has: its ID for that run of the unit."""


class JournalRead(OfJournal):
    """Every line up to `at` is in the history, unless there is an error."""

    kind: Literal["journal-read"] = "journal-read"
    error: str = ""


class JournalSilent(OfJournal):
    """The journal did not answer. A later read makes up for that."""

    kind: Literal["journal-silent"] = "journal-silent"
    why: str


class JournalLost(OfJournal):
    """What was logged from `at` to `until` can never be read."""

    kind: Literal["journal-lost"] = "journal-lost"
    until: float
    why: str


class OfTraffic(Entry):
    name: str

    @property
    def stream(self) -> Stream:
        return "traffic", self.name


class TrafficBegan(OfTraffic):
    kind: Literal["traffic-began"] = "traffic-began"
    node: str
    every: float


class Request(Record):
    at: float  # when it was sent
    seconds: float
    failure: str = ""


class RequestsRead(OfTraffic):
    """Those that have ended since the last read, in order. With an `error`, no more will come."""

    kind: Literal["requests"] = "requests"
    requests: list[Request] = []
    error: str = ""


class OfTrap(Entry):
    index: int
    name: str

    @property
    def stream(self) -> Stream:
        return "trap", self.name


class TrapSet(OfTrap):
    kind: Literal["trap-set"] = "trap-set"


class TrapSprung(OfTrap):
    """Written once the strike is over. The process got there at `hit`, and was `held` so long."""

    kind: Literal["trap-sprung"] = "trap-sprung"
    hit: float
    held: float
    detail: str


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

    @property
    def stream(self) -> Stream:
        return ("census",)


class LeftBehind(Entry):
    """What the census still found once the steps were over and normal cleanup had had its time."""

    kind: Literal["left-behind"] = "left-behind"
    found: list[Leftover] = []
    error: str = ""
