"""From traces of a process to its distinct moments. No VM, no clock.

Two moments are distinct if something lasting happens between them. Go does all such things through
a few functions of its libraries, so one trace of those shows which of the program's own functions
lead to them, and a second trace, with these too, shows which is entered just before each.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# A function that was entered, and then its callers.
Stack = tuple[str, ...]

_CALL = "a call to another component"
_ENDINGS = {
    "a write": "os.WriteFile",
    "a sync": "syscall.Fsync syscall.Fdatasync unix.Fsync unix.Fdatasync",
    "a rename": "syscall.Renameat",
    "a new link": "syscall.symlinkat syscall.linkat",
    "a removal": "syscall.unlinkat unix.Unlinkat",
    "a mount": "syscall.mount unix.mount",
    "an unmount": "syscall.Unmount unix.Unmount",
    "a new process": "syscall.forkExec",
    "a signal": "syscall.Kill unix.Kill",
    _CALL: "grpc.(*ClientConn).Invoke ttrpc.(*Client).Call http.(*Client).do v5.(*Conn).send",
}
_EFFECTS = {ending: what for what, endings in _ENDINGS.items() for ending in endings.split()}
EFFECTS = list(_EFFECTS)

_QUESTION = re.compile(
    r"\.(List\w*|Get\w*|\w*Stats?|State|(?!\w*[Pp]atch)\w*Status|Pids|Connect|Wait|Version)$"
)
# Closures and the compiler's wrappers are numbered anew in each build.
_UNSTEADY = re.compile(r"\.(func|gowrap|deferwrap)\d+|-fm$|-range\d")
_NEAREST_CALLERS = 12


@dataclass(frozen=True)
class Trace:
    """What the process does by itself, and what it does during the steps."""

    idle: Sequence[Stack]
    busy: Sequence[Stack]


@dataclass(frozen=True)
class Moment:
    """The `hit`th of `hits` entries into `function`, which comes just `before` an effect."""

    function: str
    hit: int
    hits: int
    before: str

    @property
    def short_name(self) -> str:
        name = re.sub(r"[^\w.]+", "", self.function.rpartition("/")[2].partition(".")[2])
        return name + f"-{self.hit}" * (self.hits > 1)


def leading_functions(trace: Trace, match: str = "") -> list[str]:
    """Those worth a probe in the second trace."""
    polled = {name for stack in trace.idle for name in stack}
    leading = {name for stack in _lasting(trace) for name in _own(stack)[:_NEAREST_CALLERS]}
    return sorted(name for name in leading - polled if re.search(match, name))


def moments_in(first: Trace, second: Trace) -> list[Moment]:
    """In order. An effect that only one of the traces has came by chance, and has no moment."""
    steady = set(map(_own, _lasting(first))).intersection(map(_own, _lasting(second)))
    polled = {stack[0] for stack in second.idle}
    totals = Counter(stack[0] for stack in second.busy)
    hits: Counter[str] = Counter()
    since_the_last: dict[str, int] = {}
    moments = []
    for stack in second.busy:
        hits[stack[0]] += 1
        if not (effect := effect_of(stack)):
            if stack[0] not in polled:
                since_the_last[stack[0]] = hits[stack[0]]
        elif _own(stack) in steady:
            # The count of a function that is seldom entered is the likeliest to be the same again.
            leading = [name for name in reversed(stack) if name in since_the_last]
            if name := min(leading, key=lambda n: (_is_unsteady(n), totals[n]), default=None):
                moments.append(Moment(name, since_the_last[name], totals[name], effect))
            since_the_last.clear()
    return moments


def at_most(most: int, moments: Sequence[Moment]) -> list[Moment]:
    """Those whose functions are entered least often. Of equals, an even spread."""
    chosen: list[Moment] = []
    for hits in sorted({moment.hits for moment in moments}):
        equals = [moment for moment in moments if moment.hits == hits]
        room = min(most - len(chosen), len(equals))
        chosen += [equals[number * len(equals) // room] for number in range(room)]
    return [moment for moment in moments if moment in chosen]


def effect_of(stack: Stack) -> str:
    return _EFFECTS.get(stack[0].rpartition("/")[2], "")


def _lasting(trace: Trace) -> Iterator[Stack]:
    polling = {_own(stack) for stack in trace.idle if effect_of(stack)}
    for stack in trace.busy:
        effect, own = effect_of(stack), _own(stack)
        is_question = effect == _CALL and any(map(_QUESTION.search, own[:3]))
        if effect and own and own not in polling and not is_question:
            yield stack


def _own(stack: Stack) -> Stack:
    """The callers that are not of Go's standard library, nor of golang.org, where gRPC is."""
    return tuple(
        name
        for name in stack[1:]
        if re.match(r"main\.|[\w-]+\.[\w.-]+/", name) and not re.search(r"golang\.org/", name)
    )


def _is_unsteady(name: str) -> bool:
    return _UNSTEADY.search(name) is not None
